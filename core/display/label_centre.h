#pragma once

#include <optional>

#include "core/volume/label_volume.h"

namespace limn {

/// A voxel of the label to look at: in its bulk, also when it is hollow or in pieces. Nothing if it has no
/// voxels. It reads one brick.
std::optional<Index3> centreOfLabel(const LabelVolume& labels, Label label);

}  // namespace limn
