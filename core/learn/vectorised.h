#pragma once

#include <bit>
#include <cstdint>

namespace limn {

#ifdef __x86_64__
template <typename Loops>
[[gnu::target("avx2"), gnu::flatten]] void withAvx2(const Loops& loops) {
    loops();
}
#endif

/// Runs plain loops, compiled for AVX2 if the CPU has it. They wait for memory, so wider vectors gain
/// nothing.
template <typename Loops>
void vectorised(const Loops& loops) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2")) return withAvx2(loops);
#endif
    loops();
}

/// e^x for x <= 0, within 1e-5 of its value, in a form that the compiler vectorises. It levels off at e^-30.
inline float quickExp(float x) {
    const float power = (x > -30 ? x : -30) * 1.44269504F;
    const int whole = static_cast<int>(power - 0.5F);
    const float rest = power - static_cast<float>(whole);
    return std::bit_cast<float>((whole + 127) << 23) *
           (1 + rest * (0.69314718F +
                        rest * (0.24022651F + rest * (0.05550411F + rest * (0.00967F + rest * 0.00134F)))));
}

}  // namespace limn
