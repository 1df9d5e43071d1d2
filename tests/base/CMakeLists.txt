limn_test(base SOURCES job_test.cpp LIBRARIES limn_base)
