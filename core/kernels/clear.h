#pragma once

#include <cstddef>
#include <cstring>

#include "core/kernels/device_span.h"

namespace limn {

/// Sets memory to zero.
struct Clear {
    DeviceSpan<std::byte> bytes;

    LIMN_SHARED std::int64_t count() const { return bytes.size; }
    LIMN_SHARED void operator()(std::int64_t item) const { bytes[item] = std::byte{}; }
    void run(std::int64_t begin, std::int64_t end) const {
        std::memset(bytes.range(begin, end - begin), 0, end - begin);
    }
};

}  // namespace limn
