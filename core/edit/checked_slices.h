#pragma once

#include <set>

#include "core/volume/label_layers.h"
#include "core/volume/label_set.h"
#include "core/volume/label_volume.h"

namespace limn {

/// A slice on which the user has found a label right, so that refinement neither gives it a voxel there nor
/// takes one. That of a kind of object holds for all objects.
struct CheckedSlice {
    Label label = kNoLabel;
    int axis = 2;
    std::int64_t slice = 0;

    auto operator<=>(const CheckedSlice&) const = default;
};
using CheckedSlices = std::set<CheckedSlice>;

/// Drops those of all other labels.
void keepChecksOf(CheckedSlices& checked, const std::set<Label>& labels);

/// Drops those on which their label is not as it was before.
void dropChangedChecks(CheckedSlices& checked, const LabelSet& names, const LabelLayers& before,
                       const LabelLayers& after);

/// The checked slices, and the accepted labels of one layer, which they vouch for.
struct Vouched {
    /// What refinement has made of the layer, but as it was accepted wherever it is checked.
    LabelVolume heldIn(LabelVolume result) const;
    /// `strokes`, but as `old` wherever they go against what is checked.
    LabelVolume allowedOf(LabelVolume strokes, const LabelVolume& old) const;

    const CheckedSlices& slices;
    const LabelSet& names;
    const LabelVolume& labels;
};

}  // namespace limn
