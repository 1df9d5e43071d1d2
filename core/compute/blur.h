#pragma once

#include <array>
#include <stop_token>
#include <vector>

#include "core/volume/index.h"

namespace limn {

/// exp(-d^2 / (2 sigma^2)) for whole distances d below `length`.
std::vector<float> gaussian(std::int64_t length, double sigma);

/// A Gaussian blur of `length` values, as shares [to][from] that add up to 1 for each.
std::vector<float> blurShares(int length, double sigma);

/// Blurs values of 0 or more by those shares, with a sigma in cells along each axis. Zeros cost little.
/// Throws Cancelled.
std::vector<float> blurred(std::vector<float> cells, const Size3& size, const std::array<double, 3>& sigma,
                           const std::stop_token& stop = {});

}  // namespace limn
