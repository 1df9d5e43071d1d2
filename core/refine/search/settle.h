#pragma once

#include "core/refine/search/framing.h"

namespace limn {

/// Fits the box to the structure again and again, from `start` on, until the mixture of the looks hardly
/// changes. Those given count in it too.
Look settle(Framing& framing, const Look& start, std::vector<Look> looks, const Look* guess = nullptr);

}  // namespace limn
