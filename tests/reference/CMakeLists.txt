tsbm_add_test(reference SOURCES reference_test.cpp LIBRARIES tsbm::reference)
