#pragma once

#include "core/figure/slice_tile.h"

// Which slices a figure shows of some labels, and how much of them.

namespace limn {

struct SliceFraming {
    /// For each plane, the slice that shows most of as many of the labels as it can, all at one scale.
    /// Without a voxel, the middle slice.
    std::vector<SlicePanel> bestSlices(std::span<const ViewPlane> planes) const;
    /// Up to `count` of the slices that have any of them, evenly spread. Without a voxel, of all slices.
    std::vector<SlicePanel> montage(const ViewPlane& plane, int count) const;

    /// Of those labels alone.
    LabelLayers labels;
    std::vector<ImageLook> images;
    /// Whether to show whole slices, or else the labels with their surroundings.
    bool whole = false;
};

/// Lays them out in a block that is a little wider than high.
Sheet sheetFor(std::span<const SlicePanel> panels, int width);

}  // namespace limn
