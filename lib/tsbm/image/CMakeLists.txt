find_path(TSBM_STB_INCLUDE_DIR stb_image.h PATH_SUFFIXES stb)
find_path(TSBM_DEFLATE_INCLUDE_DIR libdeflate.h)
include(${PROJECT_SOURCE_DIR}/lib/cmake/codecs.cmake)

get_target_property(missing tsbm_import TSBM_MISSING)
if(NOT TSBM_STB_INCLUDE_DIR)
  set(missing libstb-dev)
elseif(NOT TSBM_DEFLATE_INCLUDE_DIR)
  set(missing libdeflate-dev)
elseif(tsbm_missing_codec)
  set(missing ${tsbm_missing_codec})
endif()
if(missing)
  tsbm_add_missing_part(image ${missing})
  return()
endif()

tsbm_add_part(image SOURCES
  read_image.cpp detail/codec.cpp detail/grid.cpp detail/samples.cpp detail/sets.cpp detail/stb.cpp
  detail/sidecars.cpp
  formats/abr.cpp formats/asc.cpp formats/bmp.cpp formats/gbr.cpp formats/hgt.cpp
  formats/jpeg.cpp formats/missing.cpp formats/netpbm.cpp
  formats/png/read.cpp formats/png/unfilter.cpp formats/png/write.cpp formats/psd.cpp formats/raw.cpp
  formats/terragen.cpp formats/tga.cpp formats/tiff/write.cpp formats/vbr.cpp
  formats/png/unfilter_avx2.cpp)
target_include_directories(tsbm_image SYSTEM PRIVATE
  ${TSBM_STB_INCLUDE_DIR} ${TSBM_DEFLATE_INCLUDE_DIR})
target_link_libraries(tsbm_image PUBLIC tsbm::import PRIVATE tsbm_deflate)
# stb_image's JPEG arithmetic can overflow on coefficients that no encoder would write.
set_source_files_properties(detail/stb.cpp PROPERTIES
  COMPILE_OPTIONS $<$<NOT:$<BOOL:${MSVC}>>:-fwrapv>)

set(EXR_sources formats/exr.cpp)
set(EXR_library OpenEXR::OpenEXR)
set(TIFF_sources
  formats/tiff/blocks.cpp formats/tiff/file.cpp formats/tiff/geo.cpp formats/tiff/read.cpp)
set(TIFF_library TIFF::TIFF)
set(ZIP_sources formats/zip.cpp)
set(ZIP_library tsbm_zip)
set(optional_sources "")
set(optional_libraries "")
set(definitions "")
foreach(codec IN ITEMS EXR TIFF ZIP)
  if(TSBM_WITH_${codec})
    list(APPEND optional_sources ${${codec}_sources})
    list(APPEND optional_libraries ${${codec}_library})
    list(APPEND definitions TSBM_WITH_${codec})
  endif()
endforeach()
target_compile_definitions(tsbm_image PRIVATE ${definitions})
target_link_libraries(tsbm_image PRIVATE ${optional_libraries})

if(NOT (optional_sources AND TSBM_BUILD_TSBM AND TSBM_CODECS_ON_DEMAND))
  target_sources(tsbm_image PRIVATE ${optional_sources})
  return()
endif()

# The same objects make tsbm::image, and the two halves that detail/plugin/plugin.h describes.
add_library(tsbm_image_optional OBJECT ${optional_sources})
target_link_libraries(tsbm_image_optional PRIVATE tsbm::import ${optional_libraries})
target_compile_options(tsbm_image_optional PRIVATE $<TARGET_PROPERTY:tsbm_image,COMPILE_OPTIONS>)
set_target_properties(tsbm_image_optional PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_sources(tsbm_image PRIVATE $<TARGET_OBJECTS:tsbm_image_optional>)

add_library(tsbm_codecs MODULE detail/plugin/module.cpp)
target_link_libraries(tsbm_codecs PRIVATE tsbm::image)
set_target_properties(tsbm_codecs PROPERTIES
  OUTPUT_NAME tsbm_codecs-${PROJECT_VERSION}
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
install(TARGETS tsbm_codecs DESTINATION ${CMAKE_INSTALL_LIBDIR}/tsbm)

add_library(tsbm_image_on_demand STATIC detail/plugin/loader.cpp $<TARGET_OBJECTS:tsbm_image>)
target_link_libraries(tsbm_image_on_demand PUBLIC tsbm::import PRIVATE tsbm_deflate ${CMAKE_DL_LIBS})
file(RELATIVE_PATH from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/tsbm)
target_compile_definitions(tsbm_image_on_demand PRIVATE ${definitions}
  TSBM_CODECS_FOLDER="${from_bin}" TSBM_CODECS_FILE="$<TARGET_FILE_NAME:tsbm_codecs>")
