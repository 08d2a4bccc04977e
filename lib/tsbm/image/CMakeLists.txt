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
  read_image.cpp detail/codec.cpp detail/samples.cpp detail/sets.cpp detail/stb.cpp
  formats/abr.cpp formats/asc.cpp formats/bmp.cpp formats/gbr.cpp formats/hgt.cpp
  formats/jpeg/read.cpp formats/jpeg/scan.cpp formats/missing.cpp formats/netpbm.cpp
  formats/png/read.cpp formats/png/unfilter.cpp formats/png/write.cpp formats/psd.cpp formats/raw.cpp
  formats/terragen.cpp formats/tga.cpp formats/tiff/write.cpp formats/vbr.cpp
  formats/png/unfilter_avx2.cpp)
target_include_directories(tsbm_image SYSTEM PRIVATE
  ${TSBM_STB_INCLUDE_DIR} ${TSBM_DEFLATE_INCLUDE_DIR})
target_link_libraries(tsbm_image PUBLIC tsbm::import PRIVATE tsbm_deflate)
# stb_image's JPEG arithmetic can overflow on coefficients that no encoder would write.
set_source_files_properties(detail/stb.cpp PROPERTIES
  COMPILE_OPTIONS $<$<NOT:$<BOOL:${MSVC}>>:-fwrapv>)

if(TSBM_WITH_EXR)
  target_sources(tsbm_image PRIVATE
    formats/exr/read.cpp formats/exr/structure.cpp formats/exr/write.cpp)
  target_compile_definitions(tsbm_image PRIVATE TSBM_WITH_EXR)
  target_link_libraries(tsbm_image PRIVATE OpenEXR::OpenEXR)
endif()
if(TSBM_WITH_TIFF)
  target_sources(tsbm_image PRIVATE
    formats/tiff/blocks.cpp formats/tiff/file.cpp formats/tiff/geo.cpp formats/tiff/read.cpp)
  target_compile_definitions(tsbm_image PRIVATE TSBM_WITH_TIFF)
  target_link_libraries(tsbm_image PRIVATE TIFF::TIFF)
endif()
if(TSBM_WITH_ZIP)
  target_sources(tsbm_image PRIVATE formats/zip.cpp)
  target_compile_definitions(tsbm_image PRIVATE TSBM_WITH_ZIP)
  target_link_libraries(tsbm_image PRIVATE tsbm_zip)
endif()
