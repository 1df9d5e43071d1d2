#pragma once

#include "core/refine/search/framing.h"

namespace limn {

/// Fits the box to the structure again and again, from `start` on, until the mixture of the estimates hardly
/// changes. Those given count in it too.
Estimate settle(Framing& framing, const Estimate& start, std::vector<Estimate> estimates,
                const Estimate* guess = nullptr);

}  // namespace limn
