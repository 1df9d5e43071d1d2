#pragma once

#include <span>

#include "core/edit/mask.h"
#include "core/volume/geometry.h"

namespace limn {

/// The voxels of one slice that an outline encloses. The outline lies in the plane, closes itself, and may
/// cross itself. Give the mask to Document::paint(), with Ink::Paint to fill or Ink::Erase to cut.
Mask lasso(const Geometry& geometry, const WorldVector& planeNormal, std::span<const WorldPoint> outline);

}  // namespace limn
