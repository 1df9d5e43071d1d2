#pragma once

#include "core/edit/mask.h"
#include "core/edit/slice_plane.h"

// Areas that lie on one plane, as a box or a lasso draws them.

namespace limn {

/// The axis along which a box is one slice thick, or else the study's thickest.
int flatAxisOf(const Geometry& geometry, const Box& box);

/// The voxels with their index along an axis set to 0.
Mask pressedFlat(const Mask& area, int across);

/// The voxels within the study, and all that they ring if they lie on one of its slices.
Mask filledIn(const Geometry& geometry, const Mask& area);

/// The parts of an area on a slice across the axis that do not touch, even at a corner. Throws InputError if
/// there are more than `most`.
std::vector<Mask> piecesOf(const Mask& area, int across, std::size_t most);

/// The voxels of a plane that touch an area on it from outside.
Mask ringRound(const Geometry& geometry, const Mask& area, const SlicePlane& plane);

}  // namespace limn
