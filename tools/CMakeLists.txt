find_package(CLI11 2 CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(nlohmann_json 3 CONFIG REQUIRED)
find_package(Threads REQUIRED)

# Makes a target the command NAME, known to users as tsbm::NAME, and installs it.
function(tsbm_add_command target name)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} EXPORT_NAME ${name})
  add_executable(tsbm::${name} ALIAS ${target})
  if(PROJECT_IS_TOP_LEVEL)
    install(TARGETS ${target} EXPORT tsbm-${name})
    install(EXPORT tsbm-${name} NAMESPACE tsbm:: DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/tsbm)
    install(FILES common/cli/completion.bash RENAME ${name}
      DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
  endif()
endfunction()

# For code that leaves the work to the library. More would double its build, and gain nothing.
function(tsbm_optimise_lightly target)
  target_compile_options(${target} PRIVATE
    $<$<AND:$<CONFIG:Release>,$<CXX_COMPILER_ID:GNU,Clang,AppleClang>>:-O1>)
endfunction()

if(TSBM_BUILD_TSBM)
  add_subdirectory(tsbm) # First, so that the longest compile is not the last to start.
  tsbm_add_command(tsbm_tool tsbm)
endif()
add_subdirectory(common)
if(TSBM_BUILD_TSBM)
  add_subdirectory(geo)
endif()
if(TSBM_BUILD_MIPFIELD)
  add_subdirectory(mipfield)
  tsbm_add_command(mipfield mipfield)
endif()
if(TSBM_BUILD_BENCH)
  add_subdirectory(bench)
endif()
