#pragma once

#include "core/learn/working_case.h"

namespace limn {

/// The first features are whether a cell lies in the study, and where. Two views of each image follow, and
/// then, on a flat grid, each image's slices on either side.
inline constexpr int kPlaceFeatures = 4, kFeaturesPerImage = 2, kNeighbours = 2;

/// A value for each cell of a box, in memory order.
using Plane = std::vector<float>;
/// A place on some grid for each cell of a box: x, y and z.
using Places = std::array<Plane, 3>;

/// Where a box lies on a case's working grid.
struct Placement {
    GridPoint toGrid(const GridPoint& fromCentre) const;
    /// The grid's cells that a box of this size may touch.
    Box footprint(const Size3& box) const;
    Places places(const Size3& box) const;
    /// The reverse: where a part of the grid lies in the box.
    Places placesInBox(const Box& part, const Size3& box) const;

    /// Turned by an angle in radians about each axis, after it is stretched along each. A negative stretch
    /// mirrors.
    static Placement turned(const WorldVector& angles, const WorldVector& stretch, const Spacing& cell);

    GridPoint centre;
    /// From a cell of the box to its neighbour along each axis, in cells of the grid.
    Geometry::Steps steps{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
};

/// Interpolates. Beyond the field's box, its edge goes on.
Plane sampled(const Field& field, const Places& places);

/// 1 for the places that lie in a part of the grid, and 0 for the rest.
Plane insideOf(const Box& part, const Places& places);

/// What the network is shown of a box.
struct BoxInput {
    BoxInput(const WorkingCase& source, const Preparation& plan, const Places& places, bool mirrored);

    /// Cell by cell, `channels` for each. All are 0 outside the study.
    void writeFeatures(int channels, std::span<float> out) const;

    Plane inside;
    /// From the body's centre, in the usual field of view's radius.
    Places positions;
    std::vector<Plane> images;
    /// On a flat grid, kNeighbours for each image.
    std::vector<Plane> neighbours;
};

}  // namespace limn
