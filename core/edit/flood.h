#pragma once

#include <span>

#include "core/base/progress.h"
#include "core/volume/geometry.h"
#include "core/volume/label.h"

namespace limn {

/// Voxels of this value are up for flooding.
inline constexpr Label kDry = kBackgroundStroke;

/// Gives each dry voxel the id of the voxel from which the way through dry ones is shortest. `slowness`, if
/// given, weighs each voxel's share of a way. Voxels that nothing reaches stay dry. Throws Cancelled.
void flood(std::span<Label> voxels, const Size3& size, const Spacing& spacing,
           std::span<const float> slowness = {}, const std::stop_token& stop = {});

}  // namespace limn
