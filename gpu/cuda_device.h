#pragma once

#include <memory>

#include "gpu/nvidia.h"

namespace limn {

/// Creates a context on the card with this number. Throws DeviceFailure or OutOfDeviceMemory.
std::unique_ptr<Device> makeCudaDevice(std::shared_ptr<const Nvidia> nvidia, int number);

}  // namespace limn
