#pragma once

#include <filesystem>
#include <string>

namespace limn::test {

/// 16-bit pages of 20×18 pixels, two to the unit. A pixel holds 1000 times its page's number plus its offset.
struct TiffPages {
    int count = 1, first = 0;
    std::string description;
    bool tiled = false;

    /// Compressed with LZW.
    void write(const std::filesystem::path& file) const;
};

}  // namespace limn::test
