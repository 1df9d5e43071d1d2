#include "core/base/byte_size.h"

#include <cctype>
#include <charconv>
#include <cmath>
#include <format>

#include "core/base/error.h"

namespace limn {

MemoryLimit MemoryLimit::parse(std::string_view text) {
    double amount = 0;
    const char* const end = text.data() + text.size();
    const auto [rest, fault] = std::from_chars(std::to_address(text.begin()), end, amount);
    std::string unit;
    for (const char letter : std::string_view(rest, end)) {
        if (letter != ' ') unit += static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
    }
    if (fault == std::errc() && amount >= 0) {
        if (unit == "%" && amount <= 100) return share(amount / 100);
        for (const std::string prefix : {"", "K", "M", "G", "T"}) {
            const bool named = unit == prefix || unit == prefix + "B" || unit == prefix + "IB";
            if (named && amount < 0x1p62) return {amount, false};
            amount *= 1024;
        }
    }
    throw InputError(std::format("\"{}\" is not a size", text), "Write it as 512M, 2G, 1.5GiB or 25%");
}

std::int64_t MemoryLimit::of(std::int64_t totalBytes) const {
    return std::llround(isShare_ ? amount_ * static_cast<double>(totalBytes) : amount_);
}

std::string formatBytes(std::int64_t bytes) {
    const auto in = [&](std::int64_t unit) { return static_cast<double>(bytes) / static_cast<double>(unit); };
    if (bytes >= kGiB) return std::format("{:.1f} GiB", in(kGiB));
    if (bytes >= 10 * kMiB) return std::format("{:.0f} MiB", in(kMiB));
    if (bytes >= kMiB) return std::format("{:.1f} MiB", in(kMiB));
    if (bytes >= kKiB) return std::format("{:.0f} KiB", in(kKiB));
    return std::format("{} bytes", bytes);
}

}  // namespace limn
