#pragma once

#include <cstddef>
#include <cstring>

#include "core/kernels/device_span.h"

namespace limn {

/// Fills memory, with zeros unless it is told otherwise.
struct Clear {
    DeviceSpan<std::byte> bytes;
    std::byte value{};

    LIMN_SHARED std::int64_t count() const { return bytes.size; }
    LIMN_SHARED void operator()(std::int64_t item) const { bytes[item] = value; }
    void run(std::int64_t begin, std::int64_t end) const {
        std::memset(bytes.range(begin, end - begin), static_cast<int>(value), end - begin);
    }
};

}  // namespace limn
