find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)

set(TSBM_TESTED_BIN ${PROJECT_BINARY_DIR}/bin CACHE PATH "The folder of the commands to test")

file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
foreach(script IN LISTS scripts)
  get_filename_component(module ${script} NAME_WE)
  string(REPLACE test_ tools/ name ${module})
  add_test(NAME ${name} COMMAND ${Python3_EXECUTABLE} -B -m unittest -v ${module}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT TSBM_BIN=${TSBM_TESTED_BIN}
    SKIP_REGULAR_EXPRESSION "OK \\(skipped=")
endforeach()
