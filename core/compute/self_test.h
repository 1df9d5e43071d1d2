#pragma once

#include "core/compute/device.h"

namespace limn {

/// Whether the device computes a tiny network layer and CRF step as the CPU does. Some pairs of driver and
/// toolkit give wrong results with no error. Throws what the device throws.
bool agreesWithCpu(Device& device);

}  // namespace limn
