#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/base/progress.h"

// Reading files that cannot be trusted. Calls throw InputError, which names the file.

namespace limn {

enum class Compression : std::uint8_t { None, Gzip, Zlib, BareDeflate };

/// A file's bytes from some offset on, inflated as they are read.
class ByteStream {
public:
    explicit ByteStream(const std::filesystem::path& file, std::int64_t offset = 0,
                        Compression compression = Compression::None);
    ~ByteStream();

    /// Gives fewer bytes than `out` holds only at the end of the data.
    std::size_t readSome(std::span<std::byte> out);
    std::string readUpTo(std::size_t count);
    /// Throws if the data end first.
    void read(std::span<std::byte> out);
    void skip(std::int64_t count, const std::stop_token& stop = {});
    /// Reads on to the end of compressed data, where their checksum is tested.
    void verify(const std::stop_token& stop);

private:
    struct Inflater;

    std::filesystem::path file_;
    std::ifstream in_;
    std::unique_ptr<Inflater> inflater_;
};

/// The lines of a text header.
class HeaderLines {
public:
    explicit HeaderLines(const std::filesystem::path& file);

    /// Without its line break. Nothing at the end of the file.
    std::optional<std::string> next();
    /// Where the next line starts.
    std::int64_t offset() const { return offset_; }

private:
    std::filesystem::path file_;
    std::ifstream in_;
    std::int64_t offset_ = 0;
};

/// A whole file of text, as UTF-8. Throws if it has more than 64 MiB.
std::string readText(const std::filesystem::path& file);

/// Throws unless this is a regular file.
std::int64_t sizeOfFile(const std::filesystem::path& file);

InputError cutOff(const std::filesystem::path& file);
[[noreturn]] void throwCutOff(const std::filesystem::path& file);

/// Throws unless the data from `offset` on can hold `needed` bytes. Takes no memory to speak of.
void requireBytes(const std::filesystem::path& file, std::int64_t offset, Compression compression,
                  std::int64_t needed, const std::stop_token& stop = {});

static_assert(std::endian::native == std::endian::little);

/// The number at an offset of `bytes`. Throws std::out_of_range.
template <typename T>
T numberAt(std::string_view bytes, std::size_t offset, bool bigEndian = false) {
    std::array<char, sizeof(T)> digits{};
    if (bytes.copy(digits.data(), sizeof(T), offset) < sizeof(T)) throw std::out_of_range("too few bytes");
    if (bigEndian) std::ranges::reverse(digits);
    return std::bit_cast<T>(digits);
}

/// Little-endian.
template <typename T>
std::string bytesOfNumber(T value) {
    return {reinterpret_cast<const char*>(&value), sizeof(T)};
}

/// Reverses each run of `width` bytes.
void swapBytes(std::span<std::byte> bytes, std::int64_t width);

}  // namespace limn
