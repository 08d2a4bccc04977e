# What `tsbm view` needs besides its sources: a server, and the page.

# cpp-httplib is one header, and we need none of its options. But Debian splits it into a header and
# a library, which must be used with the flags of its .pc file.
find_path(TSBM_HTTPLIB_INCLUDE_DIR httplib.h REQUIRED)
file(STRINGS ${TSBM_HTTPLIB_INCLUDE_DIR}/httplib.h header_only REGEX "^inline Server::Server")
set(httplib "")
if(NOT header_only)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(TSBM_HTTPLIB REQUIRED IMPORTED_TARGET GLOBAL cpp-httplib)
  set(httplib PkgConfig::TSBM_HTTPLIB)
endif()

# That library brings OpenSSL, which would slow the start of every command. So it goes in a module.
if(TSBM_CODECS_ON_DEMAND)
  add_library(tsbm_http MODULE http/http.cpp)
  set_target_properties(tsbm_http PROPERTIES
    OUTPUT_NAME tsbm_http-${PROJECT_VERSION}
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
  install(TARGETS tsbm_http DESTINATION ${CMAKE_INSTALL_LIBDIR}/tsbm)
  file(RELATIVE_PATH from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/tsbm)
  target_compile_definitions(tsbm_tool PRIVATE
    TSBM_HTTP_FOLDER="${from_bin}" TSBM_HTTP_FILE="$<TARGET_FILE_NAME:tsbm_http>")
  add_dependencies(tsbm_tool tsbm_http)
else()
  add_library(tsbm_http STATIC http/http.cpp)
  target_link_libraries(tsbm_tool PRIVATE tsbm_http)
endif()
target_compile_features(tsbm_http PRIVATE cxx_std_20)
target_include_directories(tsbm_http SYSTEM PRIVATE ${TSBM_HTTPLIB_INCLUDE_DIR})
target_link_libraries(tsbm_http PRIVATE ${httplib} Threads::Threads $<$<BOOL:${WIN32}>:ws2_32>)
tsbm_optimise_lightly(tsbm_http)

# Each file of the page becomes a row of the table in page_files.cpp.
file(GLOB page_files CONFIGURE_DEPENDS page/*.css page/*.glsl page/*.html page/*.js page/*.svg)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page_files})
set(rows "")
foreach(file IN LISTS page_files)
  cmake_path(GET file FILENAME name)
  file(READ ${file} text)
  string(APPEND rows "{\"${name}\", R\"page(${text})page\"},\n")
endforeach()
file(CONFIGURE OUTPUT page_files.inc CONTENT "@rows@" @ONLY)
target_include_directories(tsbm_tool PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
