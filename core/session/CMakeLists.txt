# Apart from the rest, which needs ITK, so that the sanitizer builds cover it.
limn_library(journal
    SOURCES checksum.cpp journal.cpp journal_file.cpp work_file.cpp work_json.cpp
    PUBLIC limn_edit limn_file_lock
    PRIVATE limn_atomic_file limn_flush_to_disk limn_json zlib-ng::zlib)

if(NOT LIMN_COMPUTE_ONLY)
    limn_library(session
        SOURCES case_store.cpp declared_labels.cpp folder_labels.cpp folder_cases.cpp folder_layout.cpp
                loaded_study.cpp notes.cpp recovery.cpp session.cpp study_stamp.cpp work_list.cpp
        PUBLIC limn_io limn_journal
        PRIVATE limn_flush_to_disk limn_free_memory limn_json limn_sample)
endif()
