#include "core/measure/point_tree.h"

#include <algorithm>
#include <cmath>

namespace limn {
namespace {

constexpr std::size_t kLeaf = 16;

}  // namespace

double PointTree::Bounds::squaredDistanceFrom(const WorldPoint& at) const {
    WorldVector way;
    for (int axis = 0; axis < 3; ++axis) way[axis] = at[axis] - std::clamp(at[axis], low[axis], high[axis]);
    return way.dot(way);
}

PointTree::PointTree(std::vector<WorldPoint> points) : points_(std::move(points)) {
    build(0, points_);
}

void PointTree::build(std::size_t node, std::span<WorldPoint> points) {
    Bounds bounds{points.front(), points.front()};
    for (const WorldPoint& point : points) {
        for (int axis = 0; axis < 3; ++axis) {
            bounds.low[axis] = std::min(bounds.low[axis], point[axis]);
            bounds.high[axis] = std::max(bounds.high[axis], point[axis]);
        }
    }
    bounds_.resize(std::max(bounds_.size(), node + 1));
    bounds_[node] = bounds;
    if (points.size() <= kLeaf) return;
    const int widest =
        std::ranges::max({0, 1, 2}, {}, [&](int axis) { return bounds.high[axis] - bounds.low[axis]; });
    const std::span lower = points.first(points.size() / 2);
    std::ranges::nth_element(points, lower.end(), {}, [&](const WorldPoint& point) { return point[widest]; });
    build(2 * node + 1, lower);
    build(2 * node + 2, points.subspan(lower.size()));
}

void PointTree::search(std::size_t node, std::span<const WorldPoint> points, const WorldPoint& at,
                       double& nearest) const {
    if (points.size() <= kLeaf) {
        for (const WorldPoint& point : points) nearest = std::min(nearest, (point - at).dot(point - at));
        return;
    }
    const std::array halves{points.first(points.size() / 2), points.subspan(points.size() / 2)};
    const std::array gaps{bounds_[2 * node + 1].squaredDistanceFrom(at),
                          bounds_[2 * node + 2].squaredDistanceFrom(at)};
    const std::size_t nearer = gaps[1] < gaps[0] ? 1 : 0;
    for (const std::size_t half : {nearer, 1 - nearer}) {
        if (gaps[half] < nearest) search(2 * node + 1 + half, halves[half], at, nearest);
    }
}

double PointTree::distanceFrom(const WorldPoint& at) const {
    double nearest = INFINITY;
    search(0, points_, at, nearest);
    return std::sqrt(nearest);
}

}  // namespace limn
