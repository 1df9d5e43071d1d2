limn_library(widgets_measure SOURCES measure_panel.cpp time_plot.cpp PUBLIC limn_commands)
