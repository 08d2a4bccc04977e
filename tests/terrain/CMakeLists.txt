tsbm_add_test(terrain
  SOURCES heightmap_test.cpp stroke_file_test.cpp stroke_test.cpp
  LIBRARIES tsbm::terrain)
tsbm_add_test(terrain_model
  SOURCES course_test.cpp edit_text_test.cpp model_test.cpp
  LIBRARIES tsbm::terrain)
