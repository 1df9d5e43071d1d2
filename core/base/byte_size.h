#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace limn {

inline constexpr std::int64_t kKiB = 1024;
inline constexpr std::int64_t kMiB = 1024 * kKiB;
inline constexpr std::int64_t kGiB = 1024 * kMiB;

/// A limit on memory: a number of bytes, or a share of a total that is known only later.
class MemoryLimit {
public:
    static MemoryLimit bytes(std::int64_t count) { return {static_cast<double>(count), false}; }
    static MemoryLimit share(double fraction) { return {fraction, true}; }

    /// Reads "512M", "2G", "1.5GiB" or "25%". Units are powers of 1024. Throws InputError.
    static MemoryLimit parse(std::string_view text);

    std::int64_t of(std::int64_t totalBytes) const;

    bool operator==(const MemoryLimit&) const = default;

private:
    MemoryLimit(double amount, bool isShare) : amount_(amount), isShare_(isShare) {}

    double amount_;
    bool isShare_;
};

/// "256 MiB" or "1.5 GiB".
std::string formatBytes(std::int64_t bytes);

}  // namespace limn
