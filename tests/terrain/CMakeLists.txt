tsbm_add_test(terrain
  SOURCES bytes_test.cpp heightmap_test.cpp replay_test.cpp stroke_file_test.cpp stroke_test.cpp
    world_test.cpp
  LIBRARIES tsbm::terrain)
tsbm_add_test(terrain_model
  SOURCES course_test.cpp edit_text_test.cpp model_test.cpp
  LIBRARIES tsbm::terrain)
add_test(NAME terrain_scalar COMMAND terrain_test --test-case=golden:*)
set_tests_properties(terrain_scalar PROPERTIES ENVIRONMENT TSBM_SIMD=off)

# It replaces operator new, which would blunt the sanitizers for the other tests.
tsbm_add_test(terrain_no_memory SOURCES no_memory_test.cpp LIBRARIES tsbm::terrain)
