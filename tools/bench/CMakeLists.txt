add_executable(tsbm_bench dabs.cpp harness.cpp main.cpp)
set_target_properties(tsbm_bench PROPERTIES OUTPUT_NAME bench)
target_link_libraries(tsbm_bench PRIVATE tsbm_cli tsbm::brush)

# The peers. A row whose peer is absent is skipped.
find_path(TSBM_VMA_INCLUDE_DIR vma/vk_mem_alloc.h)
find_path(TSBM_OPENCV_INCLUDE_DIR opencv2/imgproc.hpp PATH_SUFFIXES opencv4)
find_library(TSBM_OPENCV_CORE opencv_core)
find_library(TSBM_OPENCV_IMGPROC opencv_imgproc)
if(TSBM_OPENCV_INCLUDE_DIR AND TSBM_OPENCV_CORE AND TSBM_OPENCV_IMGPROC)
  target_compile_definitions(tsbm_bench PRIVATE TSBM_HAS_OPENCV)
  target_include_directories(tsbm_bench SYSTEM PRIVATE ${TSBM_OPENCV_INCLUDE_DIR})
  target_link_libraries(tsbm_bench PRIVATE ${TSBM_OPENCV_IMGPROC} ${TSBM_OPENCV_CORE})
endif()
