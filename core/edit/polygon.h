#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

namespace limn {

/// A place in a plane, or on a screen.
struct FlatPoint {
    double u = 0, v = 0;
};

/// A closed outline, with its edges sorted into bands of v so that a test looks at few of them. It needs a
/// corner.
class Polygon {
public:
    explicit Polygon(const std::vector<FlatPoint>& corners) : bands_(corners.size()) {
        const auto [lowest, highest] = std::ranges::minmax(corners, {}, &FlatPoint::v);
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
    bool encloses(const FlatPoint& point) const {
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
        FlatPoint from, to;
    };

    std::size_t bandOf(double v) const {
        const double share = (v - low_) / (high_ - low_);
        return std::min(static_cast<std::size_t>(share * static_cast<double>(bands_.size())),
                        bands_.size() - 1);
    }

    double low_ = 0, high_ = 0;
    std::vector<std::vector<Edge>> bands_;
};

}  // namespace limn
