include(cmake/parts.cmake)

foreach(part IN ITEMS base pages mask brush import image)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/tsbm/${part}/CMakeLists.txt)
    add_subdirectory(tsbm/${part})
  endif()
endforeach()
