// The libFuzzer targets. The program's name, such as fuzz_nrrd, picks the format. Any outcome but a result or
// an InputError is a fault.

#include <optional>

#include "tests/io/reader_target.h"

namespace {

std::optional<limn::test::ReaderTarget> target;

}  // namespace

extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
    const std::string program = (*arguments)[0];
    const std::filesystem::path last = (*arguments)[*count - 1];
    target.emplace(program.substr(program.rfind('_') + 1));
    if (is_directory(last)) target->writeSeeds(last);
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
    target->accepts({reinterpret_cast<const char*>(bytes), size});
    return 0;
}
