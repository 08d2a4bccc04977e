# Finds the libraries that tsbm::image links, in our build and in a consumer's. Sets
# tsbm_missing_codec to the package to install if one is absent.

set(tsbm_missing_codec "")

find_library(TSBM_DEFLATE_LIBRARY NAMES deflate libdeflate)
if(NOT TSBM_DEFLATE_LIBRARY)
  set(tsbm_missing_codec libdeflate-dev)
elseif(NOT TARGET tsbm_deflate)
  add_library(tsbm_deflate UNKNOWN IMPORTED)
  set_target_properties(tsbm_deflate PROPERTIES IMPORTED_LOCATION ${TSBM_DEFLATE_LIBRARY})
endif()

# Debian's Imath, which OpenEXR finds, complains of a Python binding that nothing here needs.
function(tsbm_find_openexr)
  set(CMAKE_MESSAGE_LOG_LEVEL NOTICE)
  find_package(OpenEXR 3 CONFIG QUIET)
endfunction()

if(TSBM_WITH_EXR)
  tsbm_find_openexr()
  if(NOT TARGET OpenEXR::OpenEXR)
    set(tsbm_missing_codec libopenexr-dev)
  endif()
endif()

if(TSBM_WITH_TIFF)
  # 4.5 is the first that can keep one file's messages from the process's own handlers.
  find_package(TIFF 4.5 QUIET)
  if(NOT TIFF_FOUND)
    set(tsbm_missing_codec libtiff-dev)
  endif()
endif()

if(TSBM_WITH_ZIP)
  # Debian's own CMake package for it fails unless three of its programs are installed too.
  find_library(TSBM_ZIP_LIBRARY NAMES zip libzip)
  find_path(TSBM_ZIP_INCLUDE_DIR zipconf.h)
  if(NOT TSBM_ZIP_LIBRARY OR NOT TSBM_ZIP_INCLUDE_DIR)
    set(tsbm_missing_codec libzip-dev)
  elseif(NOT TARGET tsbm_zip)
    add_library(tsbm_zip UNKNOWN IMPORTED)
    set_target_properties(tsbm_zip PROPERTIES
      IMPORTED_LOCATION ${TSBM_ZIP_LIBRARY} INTERFACE_INCLUDE_DIRECTORIES ${TSBM_ZIP_INCLUDE_DIR})
  endif()
endif()
