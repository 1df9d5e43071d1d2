limn_library(workbench
    SOURCES object_tools.cpp plane_tools.cpp polygon_tool.cpp preferences.cpp stroke_advice.cpp toolbox.cpp workbench.cpp
    PUBLIC limn_proposals limn_views)
set_target_properties(limn_workbench PROPERTIES AUTOMOC ON)
