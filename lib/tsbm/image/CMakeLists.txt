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

tsbm_add_part(image
  SOURCES
    read_image.cpp
    write_png.cpp
    write_uncompressed.cpp
    detail/bmp_reader.cpp
    detail/foreign_formats.cpp
    detail/gbr_reader.cpp
    detail/inflate.cpp
    detail/jpeg_reader.cpp
    detail/jpeg_scan.cpp
    detail/netpbm_reader.cpp
    detail/palette.cpp
    detail/png_chunks.cpp
    detail/png_reader.cpp
    detail/png_unfilter.cpp
    detail/psd_reader.cpp
    detail/psd_sections.cpp
    detail/raw_reader.cpp
    detail/reader.cpp
    detail/samples.cpp
    detail/stb_decoder.cpp
    detail/tga_reader.cpp
    detail/writer.cpp
  AVX2_SOURCES
    detail/png_unfilter_avx2.cpp)
target_include_directories(tsbm_image SYSTEM PRIVATE
  ${TSBM_STB_INCLUDE_DIR} ${TSBM_DEFLATE_INCLUDE_DIR})
target_link_libraries(tsbm_image PUBLIC tsbm::import PRIVATE tsbm_deflate)
# stb_image's JPEG arithmetic can overflow on coefficients that no encoder would write.
set_source_files_properties(detail/stb_decoder.cpp PROPERTIES
  COMPILE_OPTIONS $<$<NOT:$<BOOL:${MSVC}>>:-fwrapv>)

if(TSBM_WITH_EXR)
  target_sources(tsbm_image PRIVATE
    write_exr.cpp detail/exr_channels.cpp detail/exr_reader.cpp detail/exr_structure.cpp)
  target_link_libraries(tsbm_image PRIVATE OpenEXR::OpenEXR)
else()
  target_sources(tsbm_image PRIVATE detail/without_exr.cpp)
endif()

if(TSBM_WITH_TIFF)
  target_sources(tsbm_image PRIVATE
    detail/tiff_blocks.cpp detail/tiff_file.cpp detail/tiff_reader.cpp detail/tiff_samples.cpp)
  target_link_libraries(tsbm_image PRIVATE TIFF::TIFF)
else()
  target_sources(tsbm_image PRIVATE detail/without_tiff.cpp)
endif()
