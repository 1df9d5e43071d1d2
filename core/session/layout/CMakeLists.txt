limn_library(layout
    SOURCES bids_files.cpp corrections.cpp data_set_files.cpp folder_layout.cpp folder_search.cpp loose_files.cpp
            patient_files.cpp readers.cpp
    PUBLIC limn_io
    PRIVATE limn_json)
