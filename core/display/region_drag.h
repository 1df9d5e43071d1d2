#pragma once

#include <optional>

#include "core/volume/geometry.h"

namespace limn {

/// A drag in a slice view that shapes a box of voxels. Near the box's edges it moves those edges; elsewhere
/// it draws a new rectangle.
class RegionDrag {
public:
    /// Of a new rectangle, across the slices.
    enum class Depth : std::uint8_t {
        /// That of the box before it, or else the whole study.
        Kept,
        /// Its longer side, half on each side of the slice.
        AsWide,
    };

    /// `grip` is how near, in millimetres, counts as on an edge.
    RegionDrag(const Geometry& geometry, const std::optional<Box>& before, int sliceAxis,
               const WorldPoint& start, double grip, Depth depth = Depth::Kept);

    /// Never empty, and inside the study.
    Box boxAt(const WorldPoint& pointer) const;

private:
    std::int64_t voxelAlong(int axis, const WorldPoint& at) const;

    Geometry geometry_;
    Box box_;
    /// For each axis that follows the pointer, the voxel at which the box stays.
    std::array<std::optional<std::int64_t>, 3> anchors_;
    /// The axis and the slice about which the box is made as deep as it is wide.
    std::optional<std::pair<int, std::int64_t>> middle_;
};

}  // namespace limn
