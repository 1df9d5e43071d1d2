#pragma once

#include "core/refine/search/framing.h"

namespace limn {

/// Holds a corrected look to the first answer, so that no correction can undo a good result. A stroke has its
/// full effect close by and in its own direction: a label's adds, and a background stroke takes away.
Look anchored(const Look& corrected, const Look& first, const Framing& framing);

}  // namespace limn
