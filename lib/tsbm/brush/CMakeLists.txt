get_target_property(missing tsbm_mask TSBM_MISSING)
if(missing)
  tsbm_add_missing_part(brush ${missing})
  return()
endif()

tsbm_add_part(brush SOURCES brush.cpp dab.cpp exact_math.cpp weigh.cpp)
target_link_libraries(tsbm_brush PUBLIC tsbm::mask)
