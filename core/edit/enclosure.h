#pragma once

#include <functional>
#include <optional>

#include "core/edit/mask.h"

namespace limn {

/// A coarse picture of what a box or a loop encloses, and of a margin round it. However long the sides are,
/// each has about as many cells, as a structure tends to have the proportions of its box.
struct Enclosure {
    /// NaN where the value is unknown, as it is beyond the study.
    using ValueAt = std::function<double(const Index3&)>;

    /// The mask must not be empty. An axis along which it is one voxel thick gets no margin.
    Enclosure(const Mask& enclosed, const ValueAt& valueAt);

    /// For each cell, how far the nearest one is that is 0 in `part`, from 0 to 1 for the deepest.
    std::vector<float> depthsIn(const std::vector<std::uint8_t>& part) const;

    /// The cells on the mask's box. The margin has indices below 0, and beyond these.
    Size3 inner;
    Box cells;
    /// These have an entry for each cell: its mean value, whether it holds an enclosed voxel, and if so the
    /// one nearest to its centre.
    std::vector<float> values;
    std::vector<std::uint8_t> inside;
    std::vector<Index3> voxels;
};

}  // namespace limn
