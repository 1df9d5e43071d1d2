#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

namespace limn::test {

/// 16-bit pages of 20×18 pixels, two to the unit. A pixel holds 1000 times its page's number plus its offset.
struct TiffPages {
    enum class Packing : std::uint8_t { Lzw, Deflate, PredictedDeflate };

    int count = 1, first = 0;
    std::string description;
    bool tiled = false;
    Packing packing = Packing::Lzw;

    void write(const std::filesystem::path& file) const;
};

}  // namespace limn::test
