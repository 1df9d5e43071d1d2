#pragma once

#include <cstdint>
#include <initializer_list>

#include "core/base/error.h"

namespace limn {

/// The product of sizes. Throws InputError if one is negative or the product overflows.
inline std::int64_t checkedProduct(std::initializer_list<std::int64_t> factors) {
    std::int64_t product = 1;
    for (const std::int64_t factor : factors) {
        if (factor < 0 || (factor > 0 && product > INT64_MAX / factor)) {
            throw InputError("A size is negative or too large to count", "Check the volume's dimensions");
        }
        product *= factor;
    }
    return product;
}

/// For a non-negative `value` and a positive `divisor`.
constexpr std::int64_t divideRoundingUp(std::int64_t value, std::int64_t divisor) {
    return (value + divisor - 1) / divisor;
}

}  // namespace limn
