tsbm_add_test(pages SOURCES defragment_test.cpp first_fit_test.cpp gap_test.cpp heap_test.cpp
  interface_test.cpp lock_free_test.cpp saved_heap_test.cpp LIBRARIES tsbm::pages)
set(quicker $<$<CONFIG:Sanitize>:-O1>) # Unoptimised, the sanitizers take minutes over the models.
target_compile_options(pages_test PRIVATE ${quicker})

# The headers take their vector code from the compiler's flags, so AVX2 needs a program of its own.
if(NOT CMAKE_CROSSCOMPILING AND NOT MSVC)
  include(CheckCXXSourceRuns)
  check_cxx_source_runs("int main() { return !__builtin_cpu_supports(\"avx2\"); }" TSBM_RUNS_AVX2)
  if(TSBM_RUNS_AVX2)
    tsbm_add_test(pages_avx2 SOURCES first_fit_test.cpp LIBRARIES tsbm::pages)
    target_compile_options(pages_avx2_test PRIVATE -mavx2 ${quicker})
    add_test(NAME pages_mixed_flags COMMAND ${CMAKE_COMMAND} -DCXX=${CMAKE_CXX_COMPILER}
      -DLIB=${PROJECT_SOURCE_DIR}/lib -P ${CMAKE_CURRENT_SOURCE_DIR}/mixed_flags.cmake)
    set_tests_properties(pages_mixed_flags PROPERTIES SKIP_REGULAR_EXPRESSION skipped)
  endif()
endif()

add_executable(pages_no_heap_test no_heap_test.cpp)
set_target_properties(pages_no_heap_test PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests VISIBILITY_INLINES_HIDDEN ON)
target_link_libraries(pages_no_heap_test PRIVATE tsbm::pages)
target_compile_options(pages_no_heap_test PRIVATE
  "$<IF:$<BOOL:${MSVC}>,/GR-,-fno-exceptions;-fno-rtti>")
add_test(NAME pages_no_heap COMMAND pages_no_heap_test)

# The samples, each with what it must print, and then its arguments.
function(tsbm_add_pages_sample name expected)
  add_executable(${name} ${PROJECT_SOURCE_DIR}/samples/${name}.cpp)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/samples)
  target_link_libraries(${name} PRIVATE tsbm::pages Threads::Threads)
  add_test(NAME samples/${name} COMMAND ${name} ${ARGN})
  set_tests_properties(samples/${name} PROPERTIES
    PASS_REGULAR_EXPRESSION "^${expected}[\r\n]*$")
endfunction()

tsbm_add_pages_sample(shared_pages "sum 1333533340000, with 0 pages still in use")
tsbm_add_pages_sample(gpu_heap ".*shrank to [2-9] MiB.*all were intact")
if(UNIX)
  tsbm_add_pages_sample(early_pages "written before main, in 16 pages, now 0")
endif()
