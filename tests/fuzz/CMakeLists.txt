# Configure with clang and CMAKE_CXX_FLAGS=-fsanitize=fuzzer-no-link,address,undefined, so that the
# libraries are instrumented too.
add_custom_target(fuzzers)

# tsbm_add_fuzzer(NAME LIBRARY...) makes fuzz_NAME from NAME.cpp.
function(tsbm_add_fuzzer name)
  add_executable(fuzz_${name} ${name}.cpp)
  target_link_libraries(fuzz_${name} PRIVATE ${ARGN})
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers fuzz_${name})
endfunction()

tsbm_add_fuzzer(pack tsbm::pack)
tsbm_add_fuzzer(canonical tsbm::mask)
tsbm_add_fuzzer(options tsbm::import)

find_package(ZLIB REQUIRED)
tsbm_add_fuzzer(png tsbm::image ZLIB::ZLIB)
target_include_directories(fuzz_png PRIVATE ..)
tsbm_add_fuzzer(raw tsbm::image)
foreach(extension IN ITEMS bmp exr gbr jpg pnm psd tga tif)
  add_executable(fuzz_${extension} image.cpp)
  target_compile_definitions(fuzz_${extension} PRIVATE TSBM_EXTENSION="${extension}")
  target_link_libraries(fuzz_${extension} PRIVATE tsbm::image)
  target_link_options(fuzz_${extension} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers fuzz_${extension})
endforeach()
tsbm_add_fuzzer(strokes tsbm::brush)
if(TSBM_BUILD_MIPFIELD)
  tsbm_add_fuzzer(trace tsbm_traces)
endif()
