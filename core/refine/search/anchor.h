#pragma once

#include "core/refine/search/framing.h"

namespace limn {

/// An answer from before any correction, and how much it counts.
struct Anchor {
    const Look* look = nullptr;
    float weight = 1;
};

/// Holds a corrected look to the mean of some first answers, so that no correction can undo a good result. A
/// stroke has its full effect close by and in its own direction: a label's adds, and a background stroke
/// takes away.
Look anchored(const Look& corrected, std::span<const Anchor> anchors, const Framing& framing);

}  // namespace limn
