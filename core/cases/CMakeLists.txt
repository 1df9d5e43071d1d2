limn_library(cases
    SOURCES case_controller.cpp comparison.cpp folder_comparison.cpp label_output.cpp lining_up.cpp list_dataset.cpp
            list_walker.cpp measurement_table.cpp more_images.cpp open_case.cpp second_opinion.cpp undo_shelf.cpp
    PUBLIC limn_display limn_measure limn_motion limn_registration limn_session)
