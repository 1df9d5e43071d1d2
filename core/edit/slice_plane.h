#pragma once

#include <functional>
#include <span>

#include "core/volume/geometry.h"

namespace limn {

/// The plane that a view shows. It need not follow the grid, and the normal need not have unit length.
struct SlicePlane {
    WorldPoint point;
    WorldVector normal;
};

/// The grid axis across which the plane lies most nearly.
int axisAcross(const Geometry& geometry, const WorldVector& normal);

/// The study's voxels that lie within `margin` millimetres of the box round `points`, and a few more.
/// Empty if a number is not finite.
Box voxelsAround(const Geometry& geometry, std::span<const WorldPoint> points, double margin);

/// Calls visit(voxel, place) for each voxel of `box` that the plane cuts, with its place on the plane.
void forEachVoxelOn(const Geometry& geometry, const SlicePlane& plane, const Box& box,
                    const std::function<void(const Index3&, const WorldPoint&)>& visit);

}  // namespace limn
