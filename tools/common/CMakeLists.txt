add_library(tsbm_cli STATIC
  command.cpp
  console.cpp
  failure.cpp
  files.cpp
  heap_view.cpp
  help.cpp
  json.cpp
  parse_options.cpp
  tree_diagram.cpp
)
target_include_directories(tsbm_cli PUBLIC ${PROJECT_SOURCE_DIR}/tools)
target_link_libraries(tsbm_cli
  PUBLIC tsbm::base tsbm::pages fmt::fmt Threads::Threads
  PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)
set_source_files_properties(command.cpp PROPERTIES
  COMPILE_DEFINITIONS TSBM_VERSION="${PROJECT_VERSION}")
