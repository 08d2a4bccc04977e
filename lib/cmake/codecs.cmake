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

if(TSBM_WITH_EXR)
  find_package(OpenEXR 3 CONFIG QUIET)
  if(NOT OpenEXR_FOUND)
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
