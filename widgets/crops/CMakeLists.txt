limn_library(widgets_crops
    SOURCES crop_form.cpp crop_gallery.cpp crop_runner.cpp crops_panel.cpp ratio_table.cpp share_chart.cpp
    PUBLIC limn_crops limn_display limn_io Qt6::Widgets
    PRIVATE limn_crop_export limn_widgets_common
)
set_target_properties(limn_widgets_crops PROPERTIES AUTOMOC ON)
