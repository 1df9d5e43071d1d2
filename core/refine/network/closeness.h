#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace limn {

/// What the ring member takes in place of a guess: full belief beside an inside mark, its opposite beside an
/// outside one, and 0 a few `sigma` cells from both.
std::vector<std::int8_t> closenessOf(int edge, std::span<const std::int8_t> marks, double sigma);

}  // namespace limn
