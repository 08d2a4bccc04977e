# What `tsbm view` needs besides its sources: a server, and the page.

# Debian's cpp-httplib is a library, whose flags are in its .pc file. Elsewhere it is one header.
find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND)
  pkg_check_modules(TSBM_HTTPLIB QUIET IMPORTED_TARGET GLOBAL cpp-httplib)
endif()
find_package(httplib CONFIG QUIET)
if(TARGET httplib::httplib)
  set(httplib httplib::httplib)
elseif(TSBM_HTTPLIB_FOUND)
  set(httplib PkgConfig::TSBM_HTTPLIB)
else()
  message(FATAL_ERROR "The tsbm command needs cpp-httplib: install libcpp-httplib-dev and pkgconf")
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
target_link_libraries(tsbm_http PRIVATE ${httplib} Threads::Threads)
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
