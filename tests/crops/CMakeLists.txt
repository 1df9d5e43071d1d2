limn_test(crops SOURCES cutting_test.cpp sampling_test.cpp LIBRARIES limn_crops limn_gpu)
