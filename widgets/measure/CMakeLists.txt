limn_library(widgets_measure SOURCES measure_panel.cpp PUBLIC limn_commands)
