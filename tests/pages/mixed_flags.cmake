# A program whose files have different -m flags must run on a processor that has only the lesser.
set(compile ${CXX} -std=c++20 -I${LIB} ${CMAKE_CURRENT_LIST_DIR}/mixed_flags.cpp)
find_program(qemu qemu-x86_64)
foreach(level -O0 -O2)
  foreach(flags x86-64-v3 x86-64)
    execute_process(COMMAND ${compile} ${level} -march=${flags} -c -o ${flags}.o
      COMMAND_ERROR_IS_FATAL ANY)
    execute_process(COMMAND nm ${flags}.o OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
    # Our inline functions that lack TSBM_ISA, but for a resource's virtual ones, which only forward.
    # Under clang, a thread's variable looks like a function.
    string(REGEX MATCHALL " W _ZZ?NK?4tsbm[^\n]*" shared "${symbols}")
    list(FILTER shared EXCLUDE REGEX "B[0-9]+m[01]+|Resource(D[012]|1[13]do_)|thread_numberE")
    if(shared)
      message(FATAL_ERROR "any file's copy of these would serve: ${shared}")
    endif()
  endforeach()
  if(NOT qemu)
    message("skipped: there is no qemu-x86_64")
    return()
  endif()
  execute_process(COMMAND ${CXX} x86-64-v3.o x86-64.o -o mixed_flags COMMAND_ERROR_IS_FATAL ANY)
  execute_process(COMMAND ${qemu} -cpu Nehalem ./mixed_flags COMMAND_ERROR_IS_FATAL ANY)
endforeach()
