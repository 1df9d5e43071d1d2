#pragma once

#include <span>
#include <vector>

#include "core/volume/geometry.h"

namespace limn {

/// A k-d tree. Unlike a distance map, it costs what a surface does, and is exact on a sheared grid.
class PointTree {
public:
    /// There must be one.
    explicit PointTree(std::vector<WorldPoint> points);

    const std::vector<WorldPoint>& points() const { return points_; }
    /// To the nearest point.
    double distanceFrom(const WorldPoint& at) const;

private:
    struct Bounds {
        double squaredDistanceFrom(const WorldPoint& at) const;

        WorldPoint low, high;
    };

    void build(std::size_t node, std::span<WorldPoint> points);
    void search(std::size_t node, std::span<const WorldPoint> points, const WorldPoint& at,
                double& nearest) const;

    std::vector<WorldPoint> points_;
    /// Node n has the halves 2n + 1 and 2n + 2.
    std::vector<Bounds> bounds_;
};

}  // namespace limn
