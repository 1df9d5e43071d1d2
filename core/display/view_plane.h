#pragma once

#include <array>
#include <string>
#include <vector>

#include <algorithm>
#include "core/display/slice_window.h"
#include "core/display/turn.h"

namespace limn {

enum class Orientation : std::uint8_t { Axial, Coronal, Sagittal };

inline constexpr std::array kOrientations{Orientation::Axial, Orientation::Coronal, Orientation::Sagittal};

/// A place in a view, in millimetres to the right and down.
struct PlanePoint {
    double x = 0, y = 0;
};

/// A rectangle in a view.
struct PlaneRect {
    bool empty() const { return high.x < low.x || high.y < low.y; }
    double width() const { return high.x - low.x; }
    double height() const { return high.y - low.y; }
    PlanePoint centre() const { return {(low.x + high.x) / 2, (low.y + high.y) / 2}; }
    void include(const PlanePoint& at) {
        low = {std::min(low.x, at.x), std::min(low.y, at.y)};
        high = {std::max(high.x, at.x), std::max(high.y, at.y)};
    }
    PlaneRect intersected(const PlaneRect& other) const {
        return {{std::max(low.x, other.low.x), std::max(low.y, other.low.y)},
                {std::min(high.x, other.high.x), std::min(high.y, other.high.y)}};
    }
    static PlaneRect round(const PlanePoint& centre, double width, double height) {
        return {{centre.x - width / 2, centre.y - height / 2}, {centre.x + width / 2, centre.y + height / 2}};
    }

    PlanePoint low{HUGE_VAL, HUGE_VAL}, high{-HUGE_VAL, -HUGE_VAL};
};

/// The corners of a box, which may be turned or sheared. Bit n of a corner's number is its side on axis n.
using Corners = std::array<WorldPoint, 8>;

/// The outer corners of a grid's voxels.
Corners cornersOf(const Geometry& geometry);

/// How a view looks at a study: along the grid's own slices that lie nearest to an anatomical plane, so that
/// a stroke marks whole voxels of one slice. They are turned upright in radiological convention, and keep
/// their true shape however the grid is flipped, permuted, turned or sheared. With a Turn, the slices are
/// that one's instead.
class ViewPlane {
public:
    ViewPlane(const Geometry& geometry, Orientation orientation, const std::optional<Turn>& turn = {});

    /// The study's.
    const Geometry& geometry() const { return geometry_; }
    bool isTurned() const { return turned_; }
    /// The grid whose slices it shows: the study's, unless it is turned.
    const Geometry& slices() const { return slices_; }
    /// The axis of that grid along which they follow each other. Each orientation has a different one.
    int axis() const { return axis_; }
    std::int64_t sliceCount() const { return slices_.size()[axis_]; }
    /// The nearest, which may not exist.
    std::int64_t sliceOf(const WorldPoint& at) const { return std::llround(slices_.toGrid(at)[axis_]); }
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
    /// Round all of the study.
    PlaneRect extent() const;

    /// Square pixels along the screen, that cover a rectangle of a slice from its top left corner.
    SliceWindow pixelsOf(const PlaneRect& part, std::int64_t slice, double millimetresPerPixel) const;
    SlabSamples samplesOf(const Slab& slab) const;

private:
    Geometry geometry_, slices_;
    bool turned_;
    int axis_;
    int forward_;
    double tiltDegrees_;
    WorldVector right_, down_, normal_;
};

/// The letters (L, R, A, P, S, I) of a direction, strongest first: "L", or "LP" if it is clearly oblique.
std::string directionLetters(const WorldVector& direction);

}  // namespace limn
