#include "core/crops/crop_placement.h"

namespace limn {
namespace {

constexpr auto kOne = static_cast<double>(FixedPoint::kOne);

std::optional<Index3> toUnits(const GridPoint& point, std::int64_t limit) {
    Index3 units;
    for (int axis = 0; axis < 3; ++axis) {
        if (!(std::abs(point[axis]) <= static_cast<double>(limit))) return std::nullopt;
        units[axis] = std::llround(point[axis] * kOne);
    }
    return units;
}

GridPoint fromUnits(const Index3& units) {
    const GridPoint point = GridPoint::of(units);
    return {point.x / kOne, point.y / kOne, point.z / kOne};
}

}  // namespace

Geometry CropPlacement::geometry(const Geometry& study) const {
    const auto inWorld = [&](const Index3& units) {
        const GridPoint step = fromUnits(units);
        return study.steps()[0] * step.x + study.steps()[1] * step.y + study.steps()[2] * step.z;
    };
    return {size,
            study.toWorld(fromUnits(map.origin)),
            {inWorld(map.stepX), inWorld(map.stepY), inWorld(map.stepZ)}};
}

std::int64_t CropPlacement::paddedVoxels(const Size3& study) const {
    const auto padded = [&](const Index3& voxel) { return !study.contains(map.at(voxel).nearest()); };
    std::int64_t total = 0;
    forEachRow(Box::of(size), [&](const Index3& row) {
        // The study is convex, so a row is padded only at its ends.
        std::int64_t begin = 0, end = size.x;
        while (begin < end && padded({begin, row.y, row.z})) ++begin;
        while (begin < end && padded({end - 1, row.y, row.z})) --end;
        total += size.x - (end - begin);
    });
    return total;
}

CropMap makeCropMap(const GridPoint& origin, const std::array<GridPoint, 3>& steps) {
    const auto first = toUnits(origin, CropMap::kMaxOrigin), x = toUnits(steps[0], CropMap::kMaxStep),
               y = toUnits(steps[1], CropMap::kMaxStep), z = toUnits(steps[2], CropMap::kMaxStep);
    if (first && x && y && z) return {*first, *x, *y, *z};
    return {.origin = {-2 * FixedPoint::kOne, 0, 0}};
}

Box sourceOf(const CropMap& map, const Box& part, const Size3& study) {
    Box reach;
    forEachVoxel(Box::of({2, 2, 2}), [&](Index3 corner) {
        for (int axis = 0; axis < 3; ++axis)
            corner[axis] = corner[axis] == 0 ? part.low[axis] : part.high[axis] - 1;
        const Index3 base = map.at(corner).floor();
        reach = reach.united({base, base + Index3{2, 2, 2}});
    });
    return reach.intersected(Box::of(study));
}

}  // namespace limn
