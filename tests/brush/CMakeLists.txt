tsbm_add_test(brush
  SOURCES arithmetic_test.cpp dab_test.cpp
  LIBRARIES tsbm::brush)
add_test(NAME brush_scalar COMMAND brush_test --test-case=golden:*)
set_tests_properties(brush_scalar PROPERTIES ENVIRONMENT TSBM_SIMD=off)
add_test(NAME brush_avx2 COMMAND brush_test --test-case=golden:*,twins:*)
set_tests_properties(brush_avx2 PROPERTIES ENVIRONMENT TSBM_SIMD=avx2)

# It replaces operator new, which would blunt the sanitizers for the other tests.
tsbm_add_test(brush_allocation SOURCES allocation_test.cpp LIBRARIES tsbm::terrain)
