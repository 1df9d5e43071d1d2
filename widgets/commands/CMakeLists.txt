limn_library(commands
    SOURCES actions.cpp edit_commands.cpp export_commands.cpp figure_commands.cpp image_commands.cpp
            import_commands.cpp label_commands.cpp learning_commands.cpp object_commands.cpp registration_dialog.cpp
            slice_commands.cpp study_commands.cpp time_commands.cpp view_commands.cpp
    PUBLIC limn_dialogs limn_panels)
set_target_properties(limn_commands PROPERTIES AUTOMOC ON)
