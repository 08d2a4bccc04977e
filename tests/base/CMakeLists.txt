tsbm_add_test(base SOURCES text_test.cpp LIBRARIES tsbm::base)
