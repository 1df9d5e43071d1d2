#pragma once

#include "core/edit/work.h"

namespace limn {

/// The label that an edit has taken most voxels from.
struct Takeover {
    Label from = kNoLabel;
    /// Of all the labels that lost any.
    std::int64_t voxels = 0;
    int labels = 0;
};

/// What a label has taken from others of its layer, which was `before` and is now `after`. Nothing if it has
/// merely won a little at a border that none of its `strokes` crossed, as neighbours do; without strokes,
/// every voxel counts.
std::optional<Takeover> takeoverBy(Label id, const LabelVolume& before, const LabelVolume& after,
                                   const std::optional<LabelVolume>& strokes);

}  // namespace limn
