find_path(TSBM_XXHASH_INCLUDE_DIR xxhash.h)
if(NOT TSBM_XXHASH_INCLUDE_DIR)
  tsbm_add_missing_part(mask libxxhash-dev)
  return()
endif()

tsbm_add_part(mask
  SOURCES brush_mask.cpp brush_mask_registry.cpp content_hash.cpp mip_chain.cpp)
target_include_directories(tsbm_mask SYSTEM PRIVATE ${TSBM_XXHASH_INCLUDE_DIR})
target_link_libraries(tsbm_mask PUBLIC tsbm::base)
