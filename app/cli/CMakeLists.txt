find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_executable(limn-cli
    cli11.cpp
    convert_command.cpp
    crops_command.cpp
    dataset_command.cpp
    info_command.cpp
    learn_command.cpp
    main.cpp
    measuring_commands.cpp
    options.cpp
    predict_command.cpp
    refine_command.cpp
    survey_command.cpp
)
target_compile_definitions(limn-cli PRIVATE CLI11_COMPILE LIMN_VERSION="${PROJECT_VERSION}")
target_compile_options(limn-cli PRIVATE -O1)
target_link_libraries(limn-cli PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json limn_crop_export limn_gpu limn_refine
    limn_proposals limn_training)
