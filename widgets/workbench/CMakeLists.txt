limn_library(workbench SOURCES preferences.cpp toolbox.cpp workbench.cpp PUBLIC limn_session limn_views)
set_target_properties(limn_workbench PROPERTIES AUTOMOC ON)
