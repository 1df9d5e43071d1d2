#pragma once

#include <array>
#include <cmath>
#include <optional>

#include "core/volume/index.h"

namespace limn {

/// A direction and length in patient space: LPS millimetres.
struct WorldVector {
    double x = 0, y = 0, z = 0;

    constexpr double& operator[](int axis) { return axis == 0 ? x : (axis == 1 ? y : z); }
    constexpr double operator[](int axis) const { return axis == 0 ? x : (axis == 1 ? y : z); }
    constexpr WorldVector operator+(const WorldVector& v) const { return {x + v.x, y + v.y, z + v.z}; }
    constexpr WorldVector operator-(const WorldVector& v) const { return {x - v.x, y - v.y, z - v.z}; }
    constexpr WorldVector operator*(double scale) const { return {x * scale, y * scale, z * scale}; }
    constexpr double dot(const WorldVector& v) const { return x * v.x + y * v.y + z * v.z; }
    constexpr WorldVector cross(const WorldVector& v) const {
        return {y * v.z - z * v.y, z * v.x - x * v.z, x * v.y - y * v.x};
    }
    double length() const { return std::sqrt(dot(*this)); }
    WorldVector normalised() const { return *this * (1 / length()); }
    constexpr bool operator==(const WorldVector&) const = default;
};

/// A place in patient space: LPS millimetres.
struct WorldPoint {
    double x = 0, y = 0, z = 0;

    constexpr double& operator[](int axis) { return axis == 0 ? x : (axis == 1 ? y : z); }
    constexpr double operator[](int axis) const { return axis == 0 ? x : (axis == 1 ? y : z); }
    constexpr WorldPoint operator+(const WorldVector& v) const { return {x + v.x, y + v.y, z + v.z}; }
    constexpr WorldPoint operator-(const WorldVector& v) const { return {x - v.x, y - v.y, z - v.z}; }
    constexpr WorldVector operator-(const WorldPoint& p) const { return {x - p.x, y - p.y, z - p.z}; }
    constexpr bool operator==(const WorldPoint&) const = default;
};

/// A place on the grid, between voxels too. Whole numbers are voxel centres.
struct GridPoint {
    double x = 0, y = 0, z = 0;

    static constexpr GridPoint of(const Index3& at) {
        return {static_cast<double>(at.x), static_cast<double>(at.y), static_cast<double>(at.z)};
    }
    constexpr double& operator[](int axis) { return axis == 0 ? x : (axis == 1 ? y : z); }
    constexpr double operator[](int axis) const { return axis == 0 ? x : (axis == 1 ? y : z); }
    constexpr bool operator==(const GridPoint&) const = default;
};

/// Millimetres from one voxel to the next, along each axis of the grid.
using Spacing = std::array<double, 3>;

/// Where a voxel grid lies in the patient. The axes may be flipped, permuted, oblique or sheared.
class Geometry {
public:
    using Steps = std::array<WorldVector, 3>;

    /// `origin` is the centre of voxel (0, 0, 0), and `steps` lead to its neighbour along each axis.
    /// Throws InputError for an empty or uncountable size, non-finite numbers, or steps in one plane.
    Geometry(Size3 size, WorldPoint origin, const Steps& steps);

    /// A grid along the LPS axes, starting at the world's origin.
    static Geometry aligned(Size3 size, const Spacing& spacing = {1, 1, 1});

    const Size3& size() const { return size_; }
    Box box() const { return Box::of(size_); }
    const WorldPoint& origin() const { return origin_; }
    const Steps& steps() const { return steps_; }
    Spacing spacing() const { return {steps_[0].length(), steps_[1].length(), steps_[2].length()}; }
    /// Between the slices along an axis. In a sheared grid it is less than the spacing.
    double sliceDistance(int axis) const { return 1 / inverseRows_[axis].length(); }
    /// In cubic millimetres.
    double voxelVolume() const { return std::abs(steps_[0].cross(steps_[1]).dot(steps_[2])); }

    WorldPoint toWorld(const GridPoint& at) const;
    WorldPoint centreOf(const Index3& voxel) const { return toWorld(GridPoint::of(voxel)); }
    WorldPoint centre() const { return origin_ + (centreOf(box().high - Index3{1, 1, 1}) - origin_) * 0.5; }
    GridPoint toGrid(const WorldPoint& at) const;
    /// The voxel that holds the point, if the grid has one.
    std::optional<Index3> voxelAt(const WorldPoint& at) const;

    /// The grid of a box of this one, which may reach outside it.
    Geometry cropped(const Box& part) const { return {part.size(), centreOf(part.low), steps_}; }

    /// Whether both have the same size, and no voxel centres differ by more than `tolerance` voxels.
    bool matches(const Geometry& other, double tolerance = 0.01) const;

private:
    Size3 size_;
    WorldPoint origin_;
    Steps steps_;
    Steps inverseRows_;
};

}  // namespace limn
