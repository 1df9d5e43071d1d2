#pragma once

#include <array>
#include <string>
#include <vector>

#include "core/volume/geometry.h"

namespace limn {

enum class Orientation : std::uint8_t { Axial, Coronal, Sagittal };

inline constexpr std::array kOrientations{Orientation::Axial, Orientation::Coronal, Orientation::Sagittal};

/// A place in a view, in millimetres to the right and down.
struct PlanePoint {
    double x = 0, y = 0;
};

/// The corners of a box, which may be turned or sheared. Bit n of a corner's number is its side on axis n.
using Corners = std::array<WorldPoint, 8>;

/// The outer corners of a grid's voxels.
Corners cornersOf(const Geometry& geometry);

/// How a view looks at a study: along the grid's own slices that lie nearest to an anatomical plane, so that
/// a stroke marks whole voxels of one slice. They are turned upright in radiological convention, and keep
/// their true shape however the grid is flipped, permuted, turned or sheared.
class ViewPlane {
public:
    ViewPlane(const Geometry& geometry, Orientation orientation);

    const Geometry& geometry() const { return geometry_; }
    /// The grid axis along which the slices follow each other. Each orientation has a different one.
    int axis() const { return axis_; }
    std::int64_t sliceCount() const { return geometry_.size()[axis_]; }
    /// 1 if slice numbers rise towards superior, anterior or the patient's right; otherwise -1.
    int forward() const { return forward_; }
    /// Unit vectors along the screen.
    const WorldVector& right() const { return right_; }
    const WorldVector& down() const { return down_; }
    const WorldVector& normal() const { return normal_; }
    /// The angle between the slices and the anatomical plane.
    double tiltDegrees() const { return tiltDegrees_; }

    PlanePoint project(const WorldPoint& at) const;
    WorldPoint unproject(const PlanePoint& at, std::int64_t slice) const;
    /// The polygon in which a slice cuts a box, in order; empty if it misses.
    std::vector<WorldPoint> section(const Corners& corners, std::int64_t slice) const;

private:
    Geometry geometry_;
    int axis_;
    int forward_;
    double tiltDegrees_;
    WorldVector right_, down_, normal_;
};

/// The letters (L, R, A, P, S, I) of a direction, strongest first: "L", or "LP" if it is clearly oblique.
std::string directionLetters(const WorldVector& direction);

}  // namespace limn
