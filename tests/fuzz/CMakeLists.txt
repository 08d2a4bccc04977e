# Configure with clang and CMAKE_CXX_FLAGS=-fsanitize=fuzzer-no-link,address,undefined, so that the
# libraries are instrumented too.
add_custom_target(fuzzers)

# tsbm_add_fuzzer(NAME LIBRARY...) makes fuzz_NAME from NAME.cpp.
function(tsbm_add_fuzzer name)
  add_executable(fuzz_${name} ${name}.cpp)
  target_link_libraries(fuzz_${name} PRIVATE ${ARGN})
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers fuzz_${name})
endfunction()

tsbm_add_fuzzer(canonical tsbm::mask)
