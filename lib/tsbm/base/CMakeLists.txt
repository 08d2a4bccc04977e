tsbm_add_part(base SOURCES result.cpp buffer.cpp cpu.cpp text.cpp units.cpp)
