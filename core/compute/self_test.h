#pragma once

#include "core/compute/device.h"

namespace limn {

/// Whether the device gets every bit of a tiny refinement right, from resampling to the CRF. Some pairs of
/// driver and toolkit give wrong results with no error. Throws what the device throws.
bool givesKnownAnswer(Device& device);

}  // namespace limn
