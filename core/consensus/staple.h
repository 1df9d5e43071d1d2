#pragma once

#include <span>
#include <stop_token>
#include <vector>

#include "core/volume/index.h"

namespace limn {

/// For each voxel, the probability that it belongs to a structure, by ITK's STAPLE. Each reader's mask has 1
/// or 0 for each voxel. Throws Cancelled.
std::vector<float> stapleOf(std::span<const std::vector<std::uint8_t>> masks, const Size3& size,
                            const std::stop_token& stop);

}  // namespace limn
