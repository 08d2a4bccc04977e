tsbm_add_test(import SOURCES fit_test.cpp import_test.cpp options_file_test.cpp LIBRARIES tsbm::import)
