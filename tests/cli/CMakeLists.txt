limn_test(cli SOURCES cli_test.cpp LIBRARIES limn_test_files nlohmann_json::nlohmann_json)
target_compile_definitions(test_cli PRIVATE LIMN_CLI="$<TARGET_FILE:limn-cli>")
add_dependencies(test_cli limn-cli)
