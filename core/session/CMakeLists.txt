# Apart from the rest, which needs ITK, so that the sanitizer builds cover it.
limn_library(journal
    SOURCES checksum.cpp journal.cpp journal_file.cpp work_file.cpp work_json.cpp
    PUBLIC limn_edit limn_file_lock
    PRIVATE limn_atomic_file limn_flush_to_disk limn_json zlib-ng::zlib)

if(NOT LIMN_COMPUTE_ONLY)
    add_subdirectory(layout)
    limn_library(session
        SOURCES case_record.cpp case_store.cpp folder_labels.cpp list_reader.cpp loaded_study.cpp marker_files.cpp
                output_guard.cpp record_book.cpp recovery.cpp session.cpp study_stamp.cpp work_list.cpp
        PUBLIC limn_engine limn_io limn_journal limn_layout
        PRIVATE limn_flush_to_disk limn_free_memory limn_json limn_process limn_sample)
endif()
