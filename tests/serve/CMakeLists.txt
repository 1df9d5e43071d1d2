limn_test(clients SOURCES clients_test.cpp labelling_test.cpp LIBRARIES limn_clients)
if(LIMN_COMPUTE_ONLY)
    return()
endif()

find_package(VTK REQUIRED COMPONENTS vtksys)
limn_library(test_viewer
    SOURCES arrays.cpp viewer.cpp
    PUBLIC limn_serve nlohmann_json::nlohmann_json
    PRIVATE ${LIMN_BLOSC2_LIBRARY} VTK::vtksys zlib-ng::zlib)
target_compile_options(limn_test_viewer PRIVATE -O0)
limn_test(serve SOURCES arrays_test.cpp server_test.cpp LIBRARIES limn_test_viewer)

# libFuzzer comes with Clang; tests/io/fuzz/run.sh builds and runs this.
add_library(limn_fuzz_array OBJECT EXCLUDE_FROM_ALL fuzz_array.cpp)
target_link_libraries(limn_fuzz_array PUBLIC limn_test_viewer)
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
    add_executable(fuzz_array EXCLUDE_FROM_ALL)
    target_link_libraries(fuzz_array PRIVATE limn_fuzz_array)
    target_link_options(fuzz_array PRIVATE -fsanitize=fuzzer)
endif()
