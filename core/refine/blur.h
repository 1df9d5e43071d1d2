#pragma once

#include <cstdint>
#include <vector>

namespace limn {

/// exp(-d^2 / (2 sigma^2)) for whole distances d below `length`.
std::vector<float> gaussian(std::int64_t length, double sigma);

/// Blurs a stack of cubes along each axis, renormalising at their walls. Rows of zeros cost next to nothing.
void blurCubes(std::vector<float>& cubes, std::int64_t edge, double sigma);

}  // namespace limn
