limn_test(measure SOURCES measure_test.cpp LIBRARIES limn_measure)
