limn_test(volume SOURCES volume_test.cpp LIBRARIES limn_volume)
