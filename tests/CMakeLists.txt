find_path(TSBM_DOCTEST_INCLUDE_DIR doctest/doctest.h REQUIRED)
find_package(Threads REQUIRED)

# The libraries are tested as they ship. The tests' own code gains less than it costs to optimise.
if(NOT MSVC)
  add_compile_options($<$<CONFIG:Release>:-O1>)
endif()

# Under the sanitizers, most code takes longer to optimise than to run. Not so the loops over samples.
foreach(target IN ITEMS tsbm_mask tsbm_brush tsbm_terrain tsbm_import tsbm_render)
  if(TARGET ${target} AND CMAKE_BUILD_TYPE STREQUAL Sanitize)
    target_compile_options(${target} PRIVATE -O1)
  endif()
endforeach()

add_library(tsbm_test_support STATIC support/main.cpp)
target_compile_features(tsbm_test_support PUBLIC cxx_std_20)
target_include_directories(tsbm_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(tsbm_test_support PUBLIC
  DOCTEST_CONFIG_SUPER_FAST_ASSERTS TSBM_SAMPLES_DIR="${PROJECT_SOURCE_DIR}/samples")
target_include_directories(tsbm_test_support SYSTEM PUBLIC ${TSBM_DOCTEST_INCLUDE_DIR})
target_link_libraries(tsbm_test_support PUBLIC Threads::Threads)

# tsbm_add_test(NAME SOURCES ... LIBRARIES ...) makes the doctest program NAME_test.
function(tsbm_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name}_test ${arg_SOURCES})
  target_link_libraries(${name}_test PRIVATE tsbm_test_support ${arg_LIBRARIES})
  set_target_properties(${name}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  add_test(NAME ${name} COMMAND ${name}_test)
endfunction()

foreach(part IN LISTS tsbm_parts)
  get_target_property(missing tsbm_${part} TSBM_MISSING)
  if(NOT missing OR TARGET tsbm_${part}_objects)
    add_subdirectory(${part})
  endif()
endforeach()

if(TSBM_BUILD_TSBM AND TSBM_BUILD_MIPFIELD)
  add_subdirectory(tools)
  if(NOT WIN32)
    add_subdirectory(geo)
  endif()
endif()
if(TSBM_BUILD_FUZZERS)
  add_subdirectory(fuzz)
endif()
