get_target_property(missing tsbm_brush TSBM_MISSING)
if(missing)
  tsbm_add_missing_part(reference ${missing})
  return()
endif()

# Only those who link this get its include paths, which could hide an engine's own headers.
tsbm_add_part(reference SOURCES hash.cpp)
target_link_libraries(tsbm_reference PUBLIC tsbm::brush tsbm::pages)
target_include_directories(tsbm_reference PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/tsbm/reference>)
