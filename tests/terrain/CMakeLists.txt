tsbm_add_test(terrain
  SOURCES blend_test.cpp bytes_test.cpp filters_test.cpp golden_test.cpp heightmap_test.cpp
    maps_test.cpp replay_test.cpp stroke_file_test.cpp stroke_test.cpp world_test.cpp
  LIBRARIES tsbm::terrain)
tsbm_add_test(terrain_model
  SOURCES course_test.cpp edit_text_test.cpp model_test.cpp
  LIBRARIES tsbm::terrain)
tsbm_add_test(landform
  SOURCES area_test.cpp erosion_test.cpp landform_test.cpp road_test.cpp
  LIBRARIES tsbm::terrain)
tsbm_add_test(game
  SOURCES net_test.cpp revise_test.cpp saved_test.cpp surface_test.cpp
  LIBRARIES tsbm::terrain)
add_test(NAME landform_scalar COMMAND landform_test --test-case=golden:*,twins:*)
add_test(NAME terrain_scalar COMMAND terrain_test --test-case=golden:*)
set_tests_properties(landform_scalar terrain_scalar PROPERTIES ENVIRONMENT TSBM_SIMD=off)
add_test(NAME terrain_avx2 COMMAND terrain_test --test-case=golden:*,twins:*)
set_tests_properties(terrain_avx2 PROPERTIES ENVIRONMENT TSBM_SIMD=avx2)

# It replaces operator new, which would blunt the sanitizers for the other tests.
tsbm_add_test(terrain_no_memory SOURCES no_memory_test.cpp LIBRARIES tsbm::terrain)

# Pages of the manual, with all but their C++ blocks turned into comments.
add_library(manual_snippets OBJECT)
target_link_libraries(manual_snippets PRIVATE tsbm::terrain tsbm::import tsbm::pages tsbm::reference)
if(NOT MSVC)
  target_compile_options(manual_snippets PRIVATE -Wmissing-field-initializers) # As a game may.
endif()
foreach(name allocator editor library)
  set(page ${PROJECT_SOURCE_DIR}/docs/${name}.md)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page})
  file(READ ${page} text)
  string(REPLACE "```cpp" "*/" text "${text}")
  string(REGEX REPLACE "\n```[a-z]+\n([^`]*)```\n" "\n\n\\1\n" text "${text}")
  string(REPLACE "```" "/*" text "${text}")
  file(GENERATE OUTPUT ${name}.cpp CONTENT "#line 1 \"${page}\"\n/*${text}*/\n")
  target_sources(manual_snippets PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
endforeach()

# tests/tools runs them.
if(TSBM_BUILD_TSBM)
  foreach(name editor multiplayer)
    add_executable(${name} ${PROJECT_SOURCE_DIR}/samples/${name}.cpp)
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/samples)
    target_link_libraries(${name} PRIVATE tsbm::terrain Threads::Threads)
  endforeach()
endif()
