#pragma once

#include "core/refine/search/framing.h"

namespace limn {

/// One structure that the strokes may mean.
struct SizeCandidate {
    /// From a cube round the strokes, and then from a box that fits what the cube showed.
    Estimate rough, fitted;
    double score = 0;
};

/// Shows the network the strokes in ever larger cubes. Returns from one to Extents::kMost structures of
/// clearly different sizes, the likeliest first.
std::vector<SizeCandidate> searchSizes(Framing& framing);

}  // namespace limn
