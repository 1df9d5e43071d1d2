limn_library(panels
    SOURCES display_form.cpp histogram_view.cpp label_list.cpp label_model.cpp label_panel.cpp memory_gauge.cpp
            notice_bar.cpp option_forms.cpp side_panel.cpp start_screen.cpp status_bar.cpp threshold_form.cpp
            time_bar.cpp
    PUBLIC limn_workbench)
set_target_properties(limn_panels PROPERTIES AUTOMOC ON)
