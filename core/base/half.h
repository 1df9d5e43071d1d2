#pragma once

#include <bit>
#include <cstdint>

// IEEE 754 half-precision numbers, held as their bits. The standard library has them only from C++23.

namespace limn {

constexpr float fromHalf(std::uint16_t half) {
    const std::uint32_t sign = (half & 0x8000U) << 16, rest = (half & 0x7FFFU) << 13;
    if (rest >= 0x0F800000U) return std::bit_cast<float>(sign | rest | 0x7F800000U);
    return std::bit_cast<float>(sign | rest) * 0x1p112F;
}

/// Rounds to nearest, ties to even. `value` must be finite and within a half's range.
constexpr std::uint16_t toHalf(float value) {
    const auto bits = std::bit_cast<std::uint32_t>(value);
    const std::uint32_t sign = bits >> 16 & 0x8000U, rest = bits & 0x7FFFFFFFU;
    if (rest < 0x38800000U) {  // subnormal: adding 0.5 shifts the digits into place
        const auto shifted = std::bit_cast<std::uint32_t>(std::bit_cast<float>(rest) + 0.5F);
        return static_cast<std::uint16_t>(sign | (shifted - 0x3F000000U));
    }
    return static_cast<std::uint16_t>(sign | (rest - 0x38000000U + 0xFFFU + (rest >> 13 & 1U)) >> 13);
}

}  // namespace limn
