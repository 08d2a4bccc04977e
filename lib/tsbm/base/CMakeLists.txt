find_package(Threads REQUIRED)
tsbm_add_part(base SOURCES result.cpp buffer.cpp cpu.cpp executor.cpp text.cpp units.cpp)
target_link_libraries(tsbm_base PRIVATE Threads::Threads)
