#pragma once

#include "core/refine/search/framing.h"

namespace limn {

/// One structure that the strokes may mean.
struct Rung {
    /// From a cube round the strokes, and then from a box that fits what the cube showed.
    Look rough, fitted;
    double score = 0;
};

/// Looks at the strokes in ever larger cubes. Returns from one to Extents::kMost structures of clearly
/// different sizes, the likeliest first.
std::vector<Rung> climbLadder(Framing& framing);

}  // namespace limn
