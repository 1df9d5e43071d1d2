limn_library(window
    SOURCES docks.cpp leave_guard.cpp main_window.cpp
    PUBLIC limn_commands
    PRIVATE limn_widgets_crops limn_widgets_finishing limn_widgets_measure limn_widgets_review limn_widgets_worklist)
set_target_properties(limn_window PROPERTIES AUTOMOC ON)
