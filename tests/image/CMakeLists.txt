# Other people's codecs make the files and check our own.
if(CMAKE_CROSSCOMPILING)
  return() # The commands' tests read pictures there.
endif()
find_package(JPEG REQUIRED)
find_package(PNG REQUIRED)

tsbm_add_test(image
  SOURCES bitmap_test.cpp brush_file_test.cpp elevation_test.cpp jpeg_test.cpp png_test.cpp set_test.cpp
  LIBRARIES tsbm::image JPEG::JPEG PNG::PNG)

if(TSBM_WITH_EXR)
  tsbm_find_openexr()
  target_sources(image_test PRIVATE exr_test.cpp)
  target_link_libraries(image_test PRIVATE OpenEXR::OpenEXR)
endif()
if(TSBM_WITH_TIFF)
  find_package(TIFF REQUIRED)
  target_sources(image_test PRIVATE tiff_test.cpp)
  target_link_libraries(image_test PRIVATE TIFF::TIFF)
endif()
if(TSBM_WITH_ZIP)
  target_compile_definitions(image_test PRIVATE TSBM_WITH_ZIP)
endif()
if(NOT TSBM_WITH_EXR AND NOT TSBM_WITH_TIFF AND NOT TSBM_WITH_ZIP)
  target_sources(image_test PRIVATE missing_codec_test.cpp)
endif()
