tsbm_add_test(c SOURCES c_test.cpp LIBRARIES tsbm_c_objects)

# The rest load the shared library into programs that are not built with our flags.
if(NOT TSBM_BUILD_TSBM OR NOT TSBM_WITH_ZSTD OR NOT CMAKE_SYSTEM_NAME STREQUAL Linux
    OR CMAKE_CROSSCOMPILING OR CMAKE_CXX_FLAGS MATCHES sanitize)
  return()
endif()
# The system's own is the one that python3-numpy serves.
find_program(TSBM_SYSTEM_PYTHON python3 HINTS /usr/bin REQUIRED)
file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
foreach(script IN LISTS scripts)
  get_filename_component(module ${script} NAME_WE)
  string(REPLACE test_ c/ name ${module})
  add_test(NAME ${name} COMMAND ${TSBM_SYSTEM_PYTHON} -B -m unittest -v ${module}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set(paths
    PATH=path_list_prepend:${PROJECT_BINARY_DIR}/bin
    LD_LIBRARY_PATH=path_list_prepend:$<TARGET_FILE_DIR:tsbm_c>
    PYTHONPATH=set:${PROJECT_SOURCE_DIR}/lib/python:${PROJECT_SOURCE_DIR}/tests/tools
    TSBM_BIN=set:${PROJECT_BINARY_DIR}/bin TSBM_LIBRARY=set:$<TARGET_FILE:tsbm_c>)
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT_MODIFICATION "${paths}" SKIP_REGULAR_EXPRESSION "OK \\(skipped=")
endforeach()
