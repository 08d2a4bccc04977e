get_target_property(missing tsbm_brush TSBM_MISSING)
if(missing)
  tsbm_add_missing_part(terrain ${missing})
  return()
endif()

# Programs that link only tsbm::brush may use Heightmap, so both parts share that archive.
target_sources(tsbm_brush PRIVATE blend.cpp brush_keys.cpp course.cpp edit.cpp edit_bytes.cpp
  edit_text.cpp editor.cpp heightmap.cpp neighbours.cpp replay.cpp sculptor.cpp stroke.cpp sweep.cpp
  tiles.cpp world.cpp)
tsbm_add_part(terrain)
target_link_libraries(tsbm_terrain INTERFACE tsbm::brush)
