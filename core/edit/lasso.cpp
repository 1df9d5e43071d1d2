#include "core/edit/lasso.h"

#include <algorithm>
#include <vector>

#include "core/edit/polygon.h"
#include "core/edit/slice_plane.h"

namespace limn {

Mask lasso(const Geometry& geometry, const WorldVector& planeNormal, std::span<const WorldPoint> outline) {
    Mask mask;
    const Box box = voxelsAround(geometry, outline, 0);
    if (outline.size() < 3 || box.empty() || !std::isnormal(planeNormal.length())) return mask;

    const WorldVector inPlane = geometry.steps()[(axisAcross(geometry, planeNormal) + 1) % 3];
    const WorldVector up = planeNormal.cross(inPlane).normalised(),
                      right = up.cross(planeNormal).normalised();
    const auto flattened = [&](const WorldPoint& place) {
        return FlatPoint{(place - outline[0]).dot(right), (place - outline[0]).dot(up)};
    };
    std::vector<FlatPoint> corners(outline.size());
    std::ranges::transform(outline, corners.begin(), flattened);
    const Polygon polygon(corners);
    forEachVoxelOn(geometry, {outline[0], planeNormal}, box,
                   [&](const Index3& voxel, const WorldPoint& place) {
                       if (polygon.encloses(flattened(place))) mask.add(voxel);
                   });
    return mask;
}

}  // namespace limn
