limn_library(widgets_common SOURCES figure_table.cpp label_choice.cpp task_runner.cpp theme.cpp
             PUBLIC limn_volume Qt6::Widgets)
set_target_properties(limn_widgets_common PROPERTIES AUTOMOC ON)

set(resources "${PROJECT_SOURCE_DIR}/resources")
file(GLOB icons CONFIGURE_DEPENDS "${resources}/icons/*.svg")
qt_add_resources(limn_widgets_common look PREFIX / BASE "${resources}" FILES ${icons} "${resources}/theme/dark.qss")
