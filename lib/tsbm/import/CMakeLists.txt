get_target_property(missing tsbm_mask TSBM_MISSING)
if(missing)
  tsbm_add_missing_part(import ${missing})
  return()
endif()

tsbm_add_part(import SOURCES
  channel.cpp colour.cpp extract.cpp findings.cpp fit.cpp fixes.cpp heights.cpp import.cpp
  options_file.cpp own_units.cpp voids.cpp)
target_link_libraries(tsbm_import PUBLIC tsbm::mask)
