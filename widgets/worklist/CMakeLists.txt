limn_library(widgets_worklist
    SOURCES case_table.cpp effort_plot.cpp learning_section.cpp work_list_panel.cpp
    PUBLIC limn_proposals limn_widgets_common)
set_target_properties(limn_widgets_worklist PROPERTIES AUTOMOC ON)
