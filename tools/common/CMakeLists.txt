find_path(TSBM_XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

add_library(tsbm_cli STATIC
  cli/command.cpp
  cli/failure.cpp
  diagram/heap_view.cpp
  diagram/tree_diagram.cpp
  io/console.cpp
  io/files.cpp
  io/json.cpp
  io/system.cpp
  output/ledger.cpp
  output/names.cpp
  output/output_set.cpp
  output/swap.cpp
)
tsbm_optimise_lightly(tsbm_cli)
target_include_directories(tsbm_cli PUBLIC ${PROJECT_SOURCE_DIR}/tools)
target_include_directories(tsbm_cli SYSTEM PRIVATE ${TSBM_XXHASH_INCLUDE_DIR})
target_link_libraries(tsbm_cli
  PUBLIC tsbm::base tsbm::pages fmt::fmt nlohmann_json::nlohmann_json Threads::Threads
  PRIVATE CLI11::CLI11 ${CMAKE_DL_LIBS})
set_source_files_properties(cli/command.cpp PROPERTIES
  COMPILE_DEFINITIONS TSBM_VERSION="${PROJECT_VERSION}")
