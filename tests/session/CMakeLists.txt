add_executable(endless_editor endless_editor.cpp)
target_link_libraries(endless_editor PRIVATE limn_journal)
set_target_properties(endless_editor PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

limn_test(journal SOURCES frames_test.cpp journal_test.cpp LIBRARIES limn_journal limn_network)
add_dependencies(test_journal endless_editor)
target_compile_definitions(test_journal PRIVATE
    ENDLESS_EDITOR="$<TARGET_FILE:endless_editor>" FIXTURE_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")

if(NOT LIMN_COMPUTE_ONLY)
    limn_test(work_list
        SOURCES cases_test.cpp figures_test.cpp layout_test.cpp migration_test.cpp output_guard_test.cpp readers_test.cpp
                record_test.cpp snapshots_test.cpp time_list_test.cpp work_list_test.cpp
        LIBRARIES limn_cases nlohmann_json::nlohmann_json)
    target_compile_definitions(test_work_list PRIVATE FIXTURE_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
endif()
