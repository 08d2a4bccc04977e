get_target_property(missing tsbm_brush TSBM_MISSING)
if(missing)
  tsbm_add_missing_part(terrain ${missing})
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
tsbm_add_part(terrain SOURCES ${sources})
target_link_libraries(tsbm_terrain PUBLIC tsbm::brush)
