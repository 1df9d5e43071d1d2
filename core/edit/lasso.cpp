#include "core/edit/lasso.h"

#include <algorithm>
#include <vector>

#include "core/edit/slice_plane.h"

namespace limn {
namespace {

struct Point {
    double u = 0, v = 0;
};

/// A closed outline, with its edges sorted into bands of v so that a test looks at few of them.
class Polygon {
public:
    explicit Polygon(const std::vector<Point>& corners) : bands_(corners.size()) {
        const auto [lowest, highest] = std::ranges::minmax(corners, {}, &Point::v);
        low_ = lowest.v;
        high_ = highest.v;
        if (low_ == high_) return;
        for (std::size_t i = 0; i < corners.size(); ++i) {
            const Edge edge{corners[i], corners[(i + 1) % corners.size()]};
            const std::size_t last = bandOf(std::max(edge.from.v, edge.to.v));
            for (std::size_t band = bandOf(std::min(edge.from.v, edge.to.v)); band <= last; ++band) {
                bands_[band].push_back(edge);
            }
        }
    }

    /// By winding number, so that going round twice, or past the start, leaves no hole.
    bool encloses(const Point& point) const {
        if (point.v < low_ || point.v >= high_) return false;
        int winding = 0;
        for (const auto& [from, to] : bands_[bandOf(point.v)]) {
            if ((from.v <= point.v) == (to.v <= point.v)) continue;
            const double crossing = std::lerp(from.u, to.u, (point.v - from.v) / (to.v - from.v));
            if (crossing > point.u) winding += to.v > from.v ? 1 : -1;
        }
        return winding != 0;
    }

private:
    struct Edge {
        Point from, to;
    };

    std::size_t bandOf(double v) const {
        const double share = (v - low_) / (high_ - low_);
        return std::min(static_cast<std::size_t>(share * static_cast<double>(bands_.size())),
                        bands_.size() - 1);
    }

    double low_ = 0, high_ = 0;
    std::vector<std::vector<Edge>> bands_;
};

}  // namespace

Mask lasso(const Geometry& geometry, const WorldVector& planeNormal, std::span<const WorldPoint> outline) {
    Mask mask;
    const Box box = voxelsAround(geometry, outline, 0);
    if (outline.size() < 3 || box.empty() || !std::isnormal(planeNormal.length())) return mask;

    const WorldVector inPlane = geometry.steps()[(axisAcross(geometry, planeNormal) + 1) % 3];
    const WorldVector up = planeNormal.cross(inPlane).normalised(),
                      right = up.cross(planeNormal).normalised();
    const auto flattened = [&](const WorldPoint& place) {
        return Point{(place - outline[0]).dot(right), (place - outline[0]).dot(up)};
    };
    std::vector<Point> corners(outline.size());
    std::ranges::transform(outline, corners.begin(), flattened);
    const Polygon polygon(corners);
    forEachVoxelOn(geometry, {outline[0], planeNormal}, box,
                   [&](const Index3& voxel, const WorldPoint& place) {
                       if (polygon.encloses(flattened(place))) mask.add(voxel);
                   });
    return mask;
}

}  // namespace limn
