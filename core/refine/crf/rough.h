#pragma once

#include "core/refine/crf/evidence.h"
#include "core/volume/label_volume.h"

namespace limn {

/// Gives each voxel of a box the label with the best evidence, on the host. It reads no intensity and runs no
/// CRF, so it takes a fraction of their time.
void decideRoughly(LabelVolume& labels, const Box& box, std::span<const Evidence* const> evidence);

}  // namespace limn
