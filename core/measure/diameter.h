#pragma once

#include <stop_token>

#include "core/refine/inputs/runs.h"
#include "core/volume/geometry.h"

namespace limn {

/// The greatest distance between the middles of two of the voxels' faces, in millimetres. That is the
/// diameter of their marching-cubes surface, as radiomics measures it. Throws Cancelled.
double longestDiameter(const Runs& runs, const Geometry& grid, const std::stop_token& stop = {});

}  // namespace limn
