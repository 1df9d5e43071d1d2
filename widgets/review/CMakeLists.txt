limn_library(widgets_review
    SOURCES agreement_view.cpp comparison_section.cpp reader_choice.cpp reader_commands.cpp verdict_section.cpp
    PUBLIC limn_commands)
