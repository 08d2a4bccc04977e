tsbm_add_test(import SOURCES elevation_test.cpp fit_test.cpp import_test.cpp options_file_test.cpp LIBRARIES tsbm::import)
