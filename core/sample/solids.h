#pragma once

#include <algorithm>
#include <vector>

#include "core/volume/geometry.h"

// Soft solids to model organs with. Distances are approximate, in millimetres, and negative inside.

namespace limn {

/// The union of two distances, with the crease between them filled over about `width`.
inline double blended(double a, double b, double width) {
    const double closeness = std::max(width - std::abs(a - b), 0.0) / width;
    return std::min(a, b) - closeness * closeness * width / 4;
}

/// An ellipsoid, swept from one centre to another if they differ.
struct Lobe {
    static Lobe ball(const WorldPoint& centre, const WorldVector& radii) { return {centre, centre, radii}; }
    static Lobe tube(const WorldPoint& from, const WorldPoint& to, double radius) {
        return {from, to, {radius, radius, radius}};
    }

    double distance(const WorldPoint& at) const {
        const auto inRadii = [&](const WorldVector& v) {
            return WorldVector{v.x / radii.x, v.y / radii.y, v.z / radii.z};
        };
        WorldVector offset = inRadii(at - from);
        if (to != from) {
            const WorldVector way = inRadii(to - from);
            offset = offset - way * std::clamp(offset.dot(way) / way.dot(way), 0.0, 1.0);
        }
        const double length = offset.length();
        return length > 0 ? length * (length - 1) / inRadii(offset).length() : -radii.x;
    }

    bool comesNear(const WorldPoint& at, double margin) const {
        for (int axis = 2; axis >= 0; --axis) {
            const double reach = std::abs(to[axis] - from[axis]) / 2 + radii[axis] + margin;
            if (std::abs(at[axis] - (from[axis] + to[axis]) / 2) > reach) return false;
        }
        return true;
    }

    WorldPoint from, to;
    WorldVector radii;
};

/// Lobes that melt into each other.
struct Solid {
    static constexpr double kFar = 1000;
    /// Beyond this, distances may come back as kFar.
    static constexpr double kExactWithin = 8;

    double distance(const WorldPoint& at) const {
        double nearest = kFar;
        for (const Lobe& lobe : lobes) {
            if (lobe.comesNear(at, kExactWithin + melt)) nearest = blended(nearest, lobe.distance(at), melt);
        }
        return nearest;
    }

    std::vector<Lobe> lobes;
    double melt = 3;
};

}  // namespace limn
