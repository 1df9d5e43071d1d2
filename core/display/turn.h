#pragma once

#include "core/volume/geometry.h"
#include "core/volume/label_volume.h"

namespace limn {

/// The directions along which the three views look, once they no longer follow the grid.
struct Turn {
    /// As the views look while they follow it.
    static Turn of(const Geometry& grid, const WorldPoint& pivot);

    /// By the right-hand rule, about a unit vector.
    Turn about(const WorldVector& axis, double radians) const;
    /// By the least that makes one view look along a direction. The other two then show it in its length.
    Turn along(const WorldVector& direction) const;

    /// A grid of the views' slices, with an axis for each, that holds the study and has a voxel at the pivot.
    /// They lie so close that none of the study's voxels falls between two.
    Geometry slicesThrough(const Geometry& grid) const;

    /// Unit vectors at right angles, in the order of Orientation.
    std::array<WorldVector, 3> normals;
    WorldPoint pivot;
};

/// The line through a label's centre of mass along which its voxels spread most.
struct LongAxis {
    /// Nothing if the label has fewer than two voxels.
    static std::optional<LongAxis> of(const LabelVolume& labels, Label label, const Geometry& grid);

    WorldPoint centre;
    WorldVector direction;
};

}  // namespace limn
