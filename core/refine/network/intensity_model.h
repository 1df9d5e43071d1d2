#pragma once

#include <span>
#include <vector>

#include "core/kernels/features.h"

// A scene's statistics, from a sample of its cells. resources/network computes the same for training: change
// both together.

namespace limn {

/// The sample starts with this many cells of the structure and as many of the rest, whose levels are
/// smoothed.
inline constexpr std::int64_t kSamplesPerSide = 1024;

std::int64_t sampleSize(int edge);

/// The cells to sample of the structure that the marks and the belief outline, of the rest, and of the whole.
std::vector<std::int32_t> sampledCells(int edge, std::span<const std::int8_t> marks,
                                       std::span<const std::int8_t> belief);

/// From the levels at those cells.
IntensityModel modelOf(std::span<const float> samples);

}  // namespace limn
