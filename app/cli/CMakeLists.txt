find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

# Apart from the back end, as the tests link another.
add_library(limn_cli_commands OBJECT
    carry_command.cpp
    cli11.cpp
    compare_command.cpp
    convert_command.cpp
    crops_command.cpp
    dataset_command.cpp
    folder_info.cpp
    info_command.cpp
    learn_command.cpp
    main.cpp
    measure_command.cpp
    options.cpp
    predict_command.cpp
    progress_line.cpp
    refine_command.cpp
    register_command.cpp
    serve_command.cpp
    snapshot_command.cpp
    survey_command.cpp
)
target_compile_definitions(limn_cli_commands PRIVATE CLI11_COMPILE LIMN_VERSION="${PROJECT_VERSION}")
target_compile_options(limn_cli_commands PRIVATE -O1)
target_link_libraries(limn_cli_commands PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json limn_crop_export limn_nvidia
    limn_private_folder limn_process limn_refine limn_proposals limn_serve limn_training)

add_executable(limn-cli)
target_link_libraries(limn-cli PRIVATE limn_cli_commands limn_gpu)
