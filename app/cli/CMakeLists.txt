find_package(CLI11 REQUIRED)

add_executable(limn-cli
    cli11.cpp
    main.cpp
)
target_compile_definitions(limn-cli PRIVATE CLI11_COMPILE LIMN_VERSION="${PROJECT_VERSION}")
target_compile_options(limn-cli PRIVATE -O1)
target_link_libraries(limn-cli PRIVATE CLI11::CLI11 limn_io)
