#pragma once

#include "core/edit/ink.h"

namespace limn {

/// Follows the edges that an image shows on one plane.
struct EdgeFinder {
    /// The clearest edge within so many millimetres; the point itself if there is none.
    WorldPoint nearest(const WorldPoint& at, double reach) const;
    /// The way along edges between two points of the plane, without either. Over flat ground it is straight.
    std::vector<WorldPoint> operator()(const WorldPoint& from, const WorldPoint& to) const;

    std::shared_ptr<const Image> image;
    /// The values that are on show. Differences beyond them make no edge, as the user sees none.
    IntensityRange window;
    /// Of unit length.
    WorldVector normal;
};

}  // namespace limn
