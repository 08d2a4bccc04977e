# The system's own is the one that python3-gdal serves.
find_program(TSBM_SYSTEM_PYTHON python3 HINTS /usr/bin REQUIRED)
file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
foreach(script IN LISTS scripts)
  get_filename_component(module ${script} NAME_WE)
  string(REPLACE test_ geo/ name ${module})
  add_test(NAME ${name} COMMAND ${TSBM_SYSTEM_PYTHON} -B -m unittest -v ${module}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "TSBM_BIN=${PROJECT_BINARY_DIR}/bin;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/tools"
    SKIP_REGULAR_EXPRESSION "OK \\(skipped=")
endforeach()
