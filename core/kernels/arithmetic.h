#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

#include "core/kernels/device_span.h"
#include "core/volume/index.h"

// Functions made of sums, products, quotients and roots alone. Those round alike on every device, which
// the devices' own maths libraries do not, so the CPU and the GPU give the same labels.

namespace limn {

template <typename T>
LIMN_SHARED T clamped(T value, T low, T high) {
    const T raised = value > low ? value : low;  // NaN becomes `low`
    return raised < high ? raised : high;
}

LIMN_SHARED Index3 clampedTo(const Size3& size, const Index3& at) {
    return {clamped<std::int64_t>(at.x, 0, size.x - 1), clamped<std::int64_t>(at.y, 0, size.y - 1),
            clamped<std::int64_t>(at.z, 0, size.z - 1)};
}

/// The nearest 16-bit number, saturating at +-32767.
LIMN_SHARED std::int16_t toFixed(float value) {
    const float bounded = clamped(value, -32767.0F, 32767.0F);
    return static_cast<std::int16_t>(static_cast<int>(bounded + 32768.5F) - 32768);
}

/// Within 1e-4.
LIMN_SHARED float sharedTanh(float value) {
    const float x = clamped(value, -4.97F, 4.97F), square = x * x;
    return x * (135135 + square * (17325 + square * (378 + square))) /
           (135135 + square * (62370 + square * (3150 + square * 28)));
}

/// Within 1e-5, for magnitudes up to 1e9, where it levels off.
LIMN_SHARED float sharedAsinh(float value) {
    const float size = clamped(value < 0 ? -value : value, 0.0F, 1e9F);
    const auto bits = std::bit_cast<std::uint32_t>(size + sqrtf(size * size + 1));
    const float mantissa = std::bit_cast<float>((bits & 0x007FFFFFU) | 0x3F800000U);
    const float t = (mantissa - 1) / (mantissa + 1), square = t * t;
    const float logarithm = static_cast<float>(static_cast<int>(bits >> 23) - 127) * 0.69314718F +
                            t * (2 + square * (0.6666667F + square * (0.4F + square * 0.3085F)));
    return value < 0 ? -logarithm : logarithm;
}

/// Where the centre of one cell falls among the `count` cells of a grid that covers the same length.
struct Between {
    std::int64_t low = 0, high = 0;
    float towardsHigh = 0;

    /// `ratio` is the size of the first grid's cells, counted in the second's.
    LIMN_SHARED static Between of(std::int64_t index, float ratio, std::int64_t count) {
        return at((static_cast<float>(static_cast<int>(index)) + 0.5F) * ratio - 0.5F, count);
    }
    LIMN_SHARED static Between at(float position, std::int64_t count) {
        const float inside = clamped(position, 0.0F, static_cast<float>(static_cast<int>(count - 1)));
        const int below = static_cast<int>(inside);
        return {below, below + 1 < count ? below + 1 : below, inside - static_cast<float>(below)};
    }
    LIMN_SHARED std::int64_t nearest() const { return towardsHigh < 0.5F ? low : high; }
    LIMN_SHARED float mix(float atLow, float atHigh) const { return atLow + (atHigh - atLow) * towardsHigh; }
};

/// Along z and y first, which a whole row along x can share.
template <typename Values>
LIMN_SHARED float interpolateAcross(const Values& values, const Size3& size, std::int64_t x, const Between& y,
                                    const Between& z) {
    const auto alongZ = [&](std::int64_t row) {
        return z.mix(values[size.offsetOf({x, row, z.low})], values[size.offsetOf({x, row, z.high})]);
    };
    return y.mix(alongZ(y.low), alongZ(y.high));
}

template <typename Values>
LIMN_SHARED float interpolate(const Values& values, const Size3& size, const Between& x, const Between& y,
                              const Between& z) {
    return x.mix(interpolateAcross(values, size, x.low, y, z), interpolateAcross(values, size, x.high, y, z));
}

}  // namespace limn
