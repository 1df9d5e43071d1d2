limn_test(display SOURCES display_test.cpp LIBRARIES limn_display)
