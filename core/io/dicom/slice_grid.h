#pragma once

#include "core/io/dicom/stacks.h"

namespace limn::dicom {

/// The regular grid that a stack's slices go onto.
struct SliceGrid {
    /// A slice of the grid: `weight` of position `lower` + 1, and the rest of position `lower`.
    struct Blend {
        std::size_t lower = 0;
        double weight = 0;
    };

    Geometry geometry;
    /// At each position along the normal, the stack's slices there, frame by frame.
    std::vector<std::vector<std::size_t>> positions;
    std::vector<Blend> blends;
    int frames = 1;
    bool spacingKnown = true;
    Warnings warnings;
};

/// Throws InputError if the slices form no volume, or one beyond the limits.
SliceGrid arrangeSlices(const Stack& stack);

}  // namespace limn::dicom
