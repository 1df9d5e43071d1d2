#pragma once

#include "core/kernels/crop_map.h"
#include "core/volume/geometry.h"

namespace limn {

/// Where one crop lies.
struct CropPlacement {
    /// Counts from 0.
    std::int64_t number = 0;
    /// The voxel of the study that was drawn.
    Index3 centre;
    /// The first voxel before augmentation, on the grid of the target spacing. Negative where padded.
    Index3 start;
    /// Whether the drawn voxel has a label.
    bool positive = false;
    Size3 size;
    CropMap map;

    /// The crop's grid, at its true position in space.
    Geometry geometry(const Geometry& study) const;
    /// How many of its voxels lie outside a study of that size.
    std::int64_t paddedVoxels(const Size3& study) const;

    bool operator==(const CropPlacement&) const = default;
};

/// The map whose first voxel lies at `origin` of the study's grid, and whose axes advance by `steps`.
/// Numbers that are not finite, or beyond CropMap's limits, give a map that lies outside every study.
CropMap makeCropMap(const GridPoint& origin, const std::array<GridPoint, 3>& steps);

/// The voxels of the study that cutting a part of a crop may read.
Box sourceOf(const CropMap& map, const Box& part, const Size3& study);

}  // namespace limn
