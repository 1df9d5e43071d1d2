limn_library(cases
    SOURCES case_controller.cpp list_dataset.cpp list_walker.cpp open_case.cpp undo_shelf.cpp
    PUBLIC limn_session)
