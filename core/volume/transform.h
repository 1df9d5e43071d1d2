#pragma once

#include <memory>
#include <vector>

#include "core/volume/geometry.h"

namespace limn {

/// A linear map of patient space, and then a shift.
struct Affine {
    /// About an axis of the patient that goes through `centre`, by the right-hand rule.
    static Affine turn(int axis, double degrees, const WorldPoint& centre);

    WorldVector operator()(const WorldVector& v) const {
        return {rows[0].dot(v), rows[1].dot(v), rows[2].dot(v)};
    }
    WorldPoint operator()(const WorldPoint& p) const {
        return WorldPoint{} + (*this)(p - WorldPoint{}) + shift;
    }
    /// Throws InputError if that is no grid.
    Geometry operator()(const Geometry& grid) const;

    Affine after(const Affine& first) const;
    Affine inverse() const;
    double determinant() const { return rows[0].cross(rows[1]).dot(rows[2]); }

    std::array<WorldVector, 3> rows{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    WorldVector shift;

    bool operator==(const Affine&) const = default;
};

/// Displacements in millimetres at the voxels of a grid, with straight lines between them.
struct Warp {
    /// All zero, on a grid of at most about so many points that covers another.
    static Warp covering(const Geometry& other, std::int64_t mostPoints);

    /// Beyond the grid, that of its edge.
    WorldVector at(const WorldPoint& point) const;
    /// The least factor by which it changes a volume. At 0 or less, it folds space over itself.
    double leastGrowth() const;

    Geometry grid;
    std::vector<std::array<float, 3>> steps;
};

/// From points of a case to the points of an image that belong there, as ITK's transforms go.
struct Transform {
    WorldPoint operator()(const WorldPoint& p) const { return affine(warp ? p + warp->at(p) : p); }
    bool isIdentity() const { return *this == Transform(); }
    /// The one that shows the image moved by so much within the case.
    Transform nudged(const Affine& move) const { return {affine.after(move.inverse()), warp}; }

    Affine affine;
    /// May be null.
    std::shared_ptr<const Warp> warp;

    bool operator==(const Transform& other) const;
};

/// Calls visit(voxel, weight) for the up to eight voxels round a point. A point outside counts as on the
/// edge.
template <typename Visit>
void forEachNeighbour(const Box& box, const GridPoint& at, const Visit& visit) {
    Index3 low;
    std::array<double, 3> beyond{};
    for (int axis = 0; axis < 3; ++axis) {
        const double inside = std::fmin(std::fmax(at[axis], static_cast<double>(box.low[axis])),
                                        static_cast<double>(box.high[axis] - 1));
        low[axis] = static_cast<std::int64_t>(std::floor(inside));
        beyond[axis] = inside - static_cast<double>(low[axis]);
    }
    for (int corner = 0; corner < 8; ++corner) {
        const Index3 side{corner & 1, corner >> 1 & 1, corner >> 2};
        double weight = 1;
        for (int axis = 0; axis < 3; ++axis) weight *= side[axis] == 1 ? beyond[axis] : 1 - beyond[axis];
        if (weight > 0) visit(low + side, weight);
    }
}

}  // namespace limn
