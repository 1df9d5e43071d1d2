#pragma once

#include "core/refine/crf/label_logits.h"
#include "core/volume/label_volume.h"

namespace limn {

/// Gives each voxel of a box the label with the best logits, on the host. It reads no intensity and runs no
/// CRF, so it takes a fraction of their time.
void decideRoughly(LabelVolume& labels, const Box& box, std::span<const LabelLogits* const> labelLogits);

}  // namespace limn
