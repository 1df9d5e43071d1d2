#pragma once

#include "core/edit/enclosure.h"

namespace limn {

/// A straight stroke between enclosed voxels, which passes the middle.
struct Crossing {
    Index3 from, middle, to;
};

/// A stroke through the structure that a box or a loop was most likely drawn round, on a slice across the
/// axis. That is the patch of like values which fills most of the enclosure without running out of it. The
/// centre alone would miss a curved organ, or hit a vessel.
Crossing crossingOf(const Enclosure& enclosure, int across);

}  // namespace limn
