add_executable(tsbm_bench dabs.cpp edits.cpp estimates.cpp harness.cpp import.cpp
  landforms.cpp main.cpp mips.cpp process.cpp queries.cpp)
set_target_properties(tsbm_bench PROPERTIES OUTPUT_NAME bench)
target_link_libraries(tsbm_bench PRIVATE tsbm_cli tsbm::terrain tsbm::import)

# The peers. A row whose peer is absent is skipped.
find_path(TSBM_VMA_INCLUDE_DIR vma/vk_mem_alloc.h HINTS ${PROJECT_BINARY_DIR}/peers/include)
find_path(TSBM_OPENCV_INCLUDE_DIR opencv2/imgproc.hpp PATH_SUFFIXES opencv4)
find_library(TSBM_OPENCV_CORE opencv_core)
find_library(TSBM_OPENCV_IMGPROC opencv_imgproc)
if(TSBM_OPENCV_INCLUDE_DIR AND TSBM_OPENCV_CORE AND TSBM_OPENCV_IMGPROC)
  target_compile_definitions(tsbm_bench PRIVATE TSBM_HAS_OPENCV)
  target_include_directories(tsbm_bench SYSTEM PRIVATE ${TSBM_OPENCV_INCLUDE_DIR})
  target_link_libraries(tsbm_bench PRIVATE ${TSBM_OPENCV_IMGPROC} ${TSBM_OPENCV_CORE})
endif()

find_path(TSBM_EMBREE_INCLUDE_DIR embree3/rtcore.h)
find_library(TSBM_EMBREE_LIBRARY embree3)
if(TSBM_EMBREE_INCLUDE_DIR AND TSBM_EMBREE_LIBRARY)
  target_compile_definitions(tsbm_bench PRIVATE TSBM_HAS_EMBREE)
  target_link_libraries(tsbm_bench PRIVATE ${TSBM_EMBREE_LIBRARY})
endif()
target_compile_definitions(tsbm_bench PRIVATE TSBM_SAMPLES_DIR="${PROJECT_SOURCE_DIR}/samples")

find_path(TSBM_NOISE_INCLUDE_DIR libnoise/noise.h)
find_library(TSBM_NOISE_LIBRARY noise)
if(TSBM_NOISE_INCLUDE_DIR AND TSBM_NOISE_LIBRARY)
  target_compile_definitions(tsbm_bench PRIVATE TSBM_HAS_LIBNOISE)
  target_link_libraries(tsbm_bench PRIVATE ${TSBM_NOISE_LIBRARY})
endif()
target_compile_definitions(tsbm_bench PRIVATE TSBM_PEERS_DIR="${PROJECT_BINARY_DIR}/peers"
  TSBM_LANDLAB_SCRIPT="${CMAKE_CURRENT_SOURCE_DIR}/landlab_cone.py")

# The allocators and their peer are headers, and get the same flags.
add_library(tsbm_bench_pages OBJECT pages.cpp pages_slowest.cpp pages_vma.cpp pages_workloads.cpp)
target_compile_options(tsbm_bench_pages PRIVATE -O2 -march=native)
target_link_libraries(tsbm_bench_pages PRIVATE tsbm_cli tsbm::pages Threads::Threads)
target_link_libraries(tsbm_bench PRIVATE tsbm_bench_pages)
if(TSBM_VMA_INCLUDE_DIR)
  target_compile_definitions(tsbm_bench_pages PRIVATE TSBM_HAS_VMA)
  target_include_directories(tsbm_bench_pages SYSTEM PRIVATE ${TSBM_VMA_INCLUDE_DIR})
endif()

# libpng makes the pictures that the tsbm command and packs are timed on.
find_package(PNG QUIET)
if(PNG_FOUND AND TARGET tsbm_tool)
  target_sources(tsbm_bench PRIVATE encode.cpp maps.cpp pack.cpp terrain_png.cpp)
  target_link_libraries(tsbm_bench PRIVATE PNG::PNG tsbm::pack)
  target_include_directories(tsbm_bench SYSTEM PRIVATE ${TSBM_STB_INCLUDE_DIR})
  set_source_files_properties(dabs.cpp encode.cpp maps.cpp PROPERTIES
    COMPILE_DEFINITIONS TSBM_TOOL="$<TARGET_FILE:tsbm_tool>")
  set_property(SOURCE dabs.cpp APPEND PROPERTY
    COMPILE_DEFINITIONS TSBM_ISLAND="${PROJECT_SOURCE_DIR}/tests/frozen/samples1/island.strokes")
  add_dependencies(tsbm_bench tsbm_tool)
else()
  target_sources(tsbm_bench PRIVATE encode_missing.cpp)
endif()
