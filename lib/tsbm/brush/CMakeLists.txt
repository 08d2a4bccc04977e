get_target_property(missing tsbm_mask TSBM_MISSING)
if(missing)
  tsbm_add_missing_part(brush ${missing})
  return()
endif()

find_package(Threads REQUIRED)
tsbm_add_part(brush
  SOURCES blend.cpp brush.cpp brush_text.cpp checks.cpp dab.cpp heightmap.cpp sculpt.cpp shape.cpp
    sine.cpp stroke.cpp stroke_file.cpp weigh.cpp
  AVX2_SOURCES blend_avx2.cpp weigh_avx2.cpp)
target_link_libraries(tsbm_brush PUBLIC tsbm::mask PRIVATE Threads::Threads)
