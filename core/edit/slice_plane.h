#pragma once

#include <functional>
#include <span>

#include <algorithm>
#include "core/volume/geometry.h"

namespace limn {

/// The plane that a view shows. It need not follow the grid, and the normal need not have unit length.
struct SlicePlane {
    WorldPoint point;
    WorldVector normal;
};

/// The grid axis across which the plane lies most nearly.
int axisAcross(const Geometry& geometry, const WorldVector& normal);

/// The grid's axis with the thickest slices, which is the one that viewers show first. Of equals, the last.
int thickestAxis(const Geometry& geometry);

/// The normal of the grid's own slices along an axis.
WorldVector normalOfSlices(const Geometry& geometry, int axis);

/// From a point to the straight line between two others.
inline double squaredDistanceToLine(const WorldPoint& point, const WorldPoint& from, const WorldPoint& to) {
    const WorldVector offset = point - from, way = to - from;
    const double length = way.dot(way);
    const WorldVector rest = offset - way * (length > 0 ? std::clamp(offset.dot(way) / length, 0.0, 1.0) : 0);
    return rest.dot(rest);
}

/// How far a voxel reaches along a unit vector, from end to end.
double voxelDepthAlong(const Geometry& geometry, const WorldVector& direction);

/// The study's voxels that lie within `margin` millimetres of the box round `points`, and a few more.
/// Empty if a number is not finite.
Box voxelsAround(const Geometry& geometry, std::span<const WorldPoint> points, double margin);

/// Calls visit(voxel, place) for each voxel of `box` that the plane cuts, with its place on the plane.
void forEachVoxelOn(const Geometry& geometry, const SlicePlane& plane, const Box& box,
                    const std::function<void(const Index3&, const WorldPoint&)>& visit);

}  // namespace limn
