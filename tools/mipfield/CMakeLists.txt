# Reading and running traces is a library, for the fuzzers' sake.
add_library(tsbm_traces STATIC io/script.cpp io/table.cpp render/timeline.cpp simulation.cpp)
target_link_libraries(tsbm_traces PUBLIC tsbm_cli)

add_executable(mipfield advice.cpp layout.cpp main.cpp replay.cpp sim.cpp)
target_link_libraries(mipfield PRIVATE tsbm_traces)
