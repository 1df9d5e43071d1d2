#pragma once

#include <vector>

#include "core/kernels/features.h"
#include "core/volume/label.h"

namespace limn {

/// The network's logits for one box, as the RankLabel kernel takes them.
struct Patch {
    Box box;
    int edge = 0;
    /// The voxels in which it has a say.
    Box part;
    std::vector<std::int16_t> cells;
};

/// The logits for giving some voxels one label: a new object, a filled gap, or (as label 0) a removed leak.
struct LabelLogits {
    Label label = kNoLabel;
    /// The present labels that it may replace.
    std::vector<Label> takesFrom;
    /// The label whose boundary moves, and its intensities.
    Label subject = kNoLabel;
    IntensityModel intensities;
    std::vector<Patch> patches;

    Box box() const;
    std::int64_t bytes() const;
};

}  // namespace limn
