# What goes with the shared library: its header, its pkg-config file, and the bindings.
install(FILES tsbm/tsbm.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/tsbm COMPONENT headers)

# Its paths start from its own folder, so that an installation can be moved.
foreach(folder IN ITEMS PREFIX FULL_INCLUDEDIR)
  cmake_path(RELATIVE_PATH CMAKE_INSTALL_${folder}
    BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig OUTPUT_VARIABLE to_${folder})
endforeach()
file(CONFIGURE OUTPUT tsbm.pc @ONLY CONTENT [[
prefix=${pcfiledir}/@to_PREFIX@
includedir=${pcfiledir}/@to_FULL_INCLUDEDIR@
libdir=${pcfiledir}/..

Name: tsbm
Description: @PROJECT_DESCRIPTION@
Version: @PROJECT_VERSION@
Cflags: -I${includedir}
Libs: -L${libdir} -ltsbm
]])
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/tsbm.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

install(DIRECTORY csharp DESTINATION ${CMAKE_INSTALL_DATADIR}/tsbm
  FILES_MATCHING PATTERN Tsbm.*.cs PATTERN unity EXCLUDE)

# Into the first folder below the prefix that the system's Python searches, or else Debian's usual.
install(CODE "set(tsbm_python_module [[${PROJECT_SOURCE_DIR}/lib/python/tsbm]])")
install(CODE "set(tsbm_c_header [[${PROJECT_SOURCE_DIR}/lib/tsbm/tsbm.h]])")
install(CODE [[
  find_program(tsbm_python python3 HINTS "${CMAKE_INSTALL_PREFIX}/bin" /usr/bin)
  execute_process(COMMAND "${tsbm_python}" -c "if True:
      import site, sys
      lib = sys.argv[1].rstrip('/') + '/lib/'
      print(*[path for path in site.getsitepackages() if path.startswith(lib)][:1], end='')"
    "${CMAKE_INSTALL_PREFIX}" OUTPUT_VARIABLE tsbm_python_folder)
  if(NOT tsbm_python_folder)
    set(tsbm_python_folder "${CMAKE_INSTALL_PREFIX}/lib/python3/dist-packages")
  endif()
  file(INSTALL "${tsbm_python_module}" DESTINATION "${tsbm_python_folder}"
    PATTERN __pycache__ EXCLUDE)
  # The module reads the library's declarations from it.
  file(INSTALL "${tsbm_c_header}" DESTINATION "${tsbm_python_folder}/tsbm")
]])
