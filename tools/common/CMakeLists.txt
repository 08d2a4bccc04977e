find_path(TSBM_XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

add_library(tsbm_cli STATIC
  cli/command.cpp
  cli/failure.cpp
  diagram/heap_view.cpp
  diagram/tree_diagram.cpp
  io/console.cpp
  io/files.cpp
  io/json.cpp
  output/ledger.cpp
  output/names.cpp
  output/output_set.cpp
  output/swap.cpp
)
if(WIN32)
  # They are compiled together, but apart from the rest, which the macros of <windows.h> would harm.
  add_library(tsbm_windows OBJECT io/windows/files.cpp io/windows/names.cpp io/windows/process.cpp
    io/windows/utf8_paths.cpp)
  tsbm_optimise_lightly(tsbm_windows)
  target_include_directories(tsbm_windows PRIVATE ${PROJECT_SOURCE_DIR}/tools)
  target_link_libraries(tsbm_windows PRIVATE tsbm::base fmt::fmt)
  target_link_libraries(tsbm_cli PRIVATE tsbm_windows shlwapi)
  # Each program gets the manifest, and as much stack as it has on Linux.
  target_sources(tsbm_cli INTERFACE io/windows/program.rc)
  target_link_options(tsbm_cli INTERFACE LINKER:--stack,0x800000
    LINKER:--wrap=_ZNKSt7codecvtIwciE5do_inERiPKcS3_RS3_PwS5_RS5_) # For utf8_paths.cpp.
else()
  target_sources(tsbm_cli PRIVATE io/posix/files.cpp io/posix/process.cpp)
endif()
tsbm_optimise_lightly(tsbm_cli)
target_include_directories(tsbm_cli PUBLIC ${PROJECT_SOURCE_DIR}/tools)
target_include_directories(tsbm_cli SYSTEM PRIVATE ${TSBM_XXHASH_INCLUDE_DIR})
target_link_libraries(tsbm_cli
  PUBLIC tsbm::base tsbm::pages fmt::fmt nlohmann_json::nlohmann_json Threads::Threads
  PRIVATE CLI11::CLI11 ${CMAKE_DL_LIBS})
set_source_files_properties(cli/command.cpp PROPERTIES
  COMPILE_DEFINITIONS TSBM_VERSION="${PROJECT_VERSION}")
