tsbm_add_test(mask SOURCES brush_mask_test.cpp registry_test.cpp LIBRARIES tsbm::mask)
