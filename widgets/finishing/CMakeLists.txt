limn_library(widgets_finishing SOURCES distance_fields.cpp finishing_panel.cpp
             PUBLIC limn_cases limn_widgets_common PRIVATE limn_display)
set_target_properties(limn_widgets_finishing PROPERTIES AUTOMOC ON)
