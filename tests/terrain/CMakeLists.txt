tsbm_add_test(terrain
  SOURCES heightmap_test.cpp stroke_file_test.cpp stroke_test.cpp
  LIBRARIES tsbm::terrain)
