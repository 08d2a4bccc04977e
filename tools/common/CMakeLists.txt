add_library(tsbm_cli STATIC
  cli/command.cpp
  io/console.cpp
  cli/failure.cpp
  io/files.cpp
  diagram/heap_view.cpp
  io/json.cpp
  diagram/tree_diagram.cpp
)
tsbm_optimise_lightly(tsbm_cli)
target_include_directories(tsbm_cli PUBLIC ${PROJECT_SOURCE_DIR}/tools)
target_link_libraries(tsbm_cli
  PUBLIC tsbm::base tsbm::pages fmt::fmt nlohmann_json::nlohmann_json Threads::Threads
  PRIVATE CLI11::CLI11)
set_source_files_properties(cli/command.cpp PROPERTIES
  COMPILE_DEFINITIONS TSBM_VERSION="${PROJECT_VERSION}")
