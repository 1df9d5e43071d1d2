#pragma once

#include <bit>
#include <cstdint>

namespace limn {

/// Of activations and their gradients. Weights and their gradients are always kept in 32 bits.
enum class Precision : std::uint8_t { Float32, Bfloat16 };

/// The upper half of a float.
class Bfloat16 {
public:
    Bfloat16() = default;
    explicit Bfloat16(float value)
        : bits_(static_cast<std::uint16_t>((std::bit_cast<std::uint32_t>(value) + 0x8000U) >> 16)) {}
    explicit operator float() const { return std::bit_cast<float>(std::uint32_t{bits_} << 16); }

private:
    std::uint16_t bits_;
};

/// Calls visit(T{}) with the type that holds such numbers.
template <typename Visit>
auto visitPrecision(Precision precision, const Visit& visit) {
    return precision == Precision::Float32 ? visit(float{}) : visit(Bfloat16{});
}

/// Whether this CPU multiplies bfloat16 itself. Elsewhere it is slower than 32 bits.
bool cpuHasBfloat16();

}  // namespace limn
