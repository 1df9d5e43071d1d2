limn_library(cases
    SOURCES agreement_summary.cpp case_controller.cpp comparison.cpp folder_comparison.cpp label_output.cpp
            lining_up.cpp list_dataset.cpp list_walker.cpp measurement_table.cpp more_images.cpp open_case.cpp
            readers_labels.cpp second_opinion.cpp snapshots.cpp undo_shelf.cpp
    PUBLIC limn_consensus limn_display limn_figure limn_measure limn_motion limn_registration limn_session)
