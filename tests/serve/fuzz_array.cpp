// The libFuzzer target for nnInteractive's arrays. tests/io/fuzz/run.sh runs it.

#include <filesystem>
#include <fstream>

#include "tests/serve/arrays.h"

extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
    const std::filesystem::path last = (*arguments)[*count - 1];
    if (!is_directory(last)) return 0;
    for (int number = 0; const std::string& array : limn::test::soundArrays())
        std::ofstream(last / ("sound" + std::to_string(number++)), std::ios::binary) << array;
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
    limn::test::acceptsArray({reinterpret_cast<const char*>(bytes), size});
    return 0;
}
