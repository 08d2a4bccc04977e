find_path(TSBM_STB_FONT_DIR stb_easy_font.h PATH_SUFFIXES stb REQUIRED)
find_path(TSBM_ISAL_INCLUDE_DIR isa-l/igzip_lib.h REQUIRED)
find_library(TSBM_ISAL_LIBRARY NAMES isal isa-l REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp engines/*.cpp inputs/*.cpp outputs/*.cpp view/*.cpp)
add_executable(tsbm_tool ${sources})
tsbm_optimise_lightly(tsbm_tool)

file(GLOB sources CONFIGURE_DEPENDS render/*.cpp view/tiles/*.cpp)
add_library(tsbm_render OBJECT ${sources})
target_link_libraries(tsbm_render PRIVATE tsbm_cli ${TSBM_ISAL_LIBRARY})
target_include_directories(tsbm_render SYSTEM PRIVATE ${TSBM_STB_FONT_DIR} ${TSBM_ISAL_INCLUDE_DIR})
# Otherwise loops with a root or a comparison are not vectorised. Neither changes a result.
target_compile_options(tsbm_render PRIVATE
  "$<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:-fno-math-errno;-fno-trapping-math>")
target_link_libraries(tsbm_tool PRIVATE tsbm_render tsbm_cli tsbm::terrain tsbm::pack)
foreach(target tsbm_tool tsbm_render)
  target_include_directories(${target} PRIVATE .)
  # Metres become posts here, and must do so alike on every processor.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:-ffp-contract=off>)
endforeach()

add_subdirectory(view)

if(TARGET tsbm_image_on_demand)
  target_link_libraries(tsbm_tool PRIVATE tsbm_image_on_demand)
  add_dependencies(tsbm_tool tsbm_codecs)
else()
  target_link_libraries(tsbm_tool PRIVATE tsbm::image)
endif()
