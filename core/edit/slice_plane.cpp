#include "core/edit/slice_plane.h"

#include <algorithm>
#include <limits>

namespace limn {

int axisAcross(const Geometry& geometry, const WorldVector& normal) {
    int best = 0;
    const auto rise = [&](int axis) { return std::abs(geometry.steps()[axis].dot(normal)); };
    for (int axis = 1; axis < 3; ++axis) {
        if (rise(axis) > rise(best)) best = axis;
    }
    return best;
}

double voxelDepthAlong(const Geometry& geometry, const WorldVector& direction) {
    double depth = 0;
    for (const WorldVector& step : geometry.steps()) depth += std::abs(step.dot(direction));
    return depth;
}

int thickestAxis(const Geometry& geometry) {
    const Spacing spacing = geometry.spacing();
    return std::ranges::max({2, 1, 0}, {},
                            [&](int axis) { return std::pair(geometry.size()[axis] == 1, spacing[axis]); });
}

WorldVector normalOfSlices(const Geometry& geometry, int axis) {
    return geometry.steps()[(axis + 1) % 3].cross(geometry.steps()[(axis + 2) % 3]).normalised();
}

Box voxelsAround(const Geometry& geometry, std::span<const WorldPoint> points, double margin) {
    Box box;
    for (int axis = 0; axis < 3; ++axis) {
        const double reach = margin / geometry.sliceDistance(axis) + 1;
        double low = std::numeric_limits<double>::max(), high = -low;
        for (const WorldPoint& point : points) {
            const double place = geometry.toGrid(point)[axis];
            if (!std::isfinite(place + reach)) return {};
            low = std::min(low, place - reach);
            high = std::max(high, place + reach);
        }
        const auto size = static_cast<double>(geometry.size()[axis]);
        box.low[axis] = static_cast<std::int64_t>(std::clamp(std::floor(low), 0.0, size));
        box.high[axis] = static_cast<std::int64_t>(std::clamp(std::ceil(high) + 1, 0.0, size));
    }
    return box.empty() ? Box{} : box;
}

void forEachVoxelOn(const Geometry& geometry, const SlicePlane& plane, const Box& box,
                    const std::function<void(const Index3&, const WorldPoint&)>& visit) {
    const int across = axisAcross(geometry, plane.normal);
    const int inner = across == 0 ? 1 : 0, outer = across == 2 ? 1 : 2;
    const Geometry::Steps& steps = geometry.steps();
    const double rise = steps[across].dot(plane.normal);
    const GridPoint through = geometry.toGrid(plane.point);
    if (box.empty() || !std::isnormal(rise) || !std::isfinite(through[across])) return;

    // Rounding error must not tilt a plane of the grid, or one that lies between two slices would cut both.
    const auto slopeAlong = [&](int axis) {
        const double slope = -steps[axis].dot(plane.normal) / rise;
        return std::abs(slope) < 1e-9 ? 0 : slope;
    };
    const double innerSlope = slopeAlong(inner), outerSlope = slopeAlong(outer);
    const double spread = (std::abs(innerSlope) + std::abs(outerSlope)) / 2;
    const auto lowest = static_cast<double>(box.low[across]),
               highest = static_cast<double>(box.high[across] - 1);

    Index3 voxel;
    for (voxel[outer] = box.low[outer]; voxel[outer] < box.high[outer]; ++voxel[outer]) {
        for (voxel[inner] = box.low[inner]; voxel[inner] < box.high[inner]; ++voxel[inner]) {
            GridPoint place = GridPoint::of(voxel);
            place[across] = through[across] + innerSlope * (place[inner] - through[inner]) +
                            outerSlope * (place[outer] - through[outer]);
            const double first = std::max(std::floor(place[across] - spread + 0.5), lowest);
            const double last = std::min(std::floor(place[across] + spread + 0.5), highest);
            if (!(first <= last)) continue;
            const WorldPoint onPlane = geometry.toWorld(place);
            for (voxel[across] = std::llround(first); voxel[across] <= std::llround(last); ++voxel[across]) {
                visit(voxel, onPlane);
            }
        }
    }
}

}  // namespace limn
