# Defines tsbm_zstd, which tsbm::pack links, if the library is there: in our build and a consumer's.
find_library(TSBM_ZSTD_LIBRARY NAMES zstd zstd_static libzstd)
if(TSBM_ZSTD_LIBRARY AND NOT TARGET tsbm_zstd)
  add_library(tsbm_zstd UNKNOWN IMPORTED)
  set_target_properties(tsbm_zstd PROPERTIES IMPORTED_LOCATION ${TSBM_ZSTD_LIBRARY})
endif()
