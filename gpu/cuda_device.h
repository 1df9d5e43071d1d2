#pragma once

#include <memory>

#include "core/compute/device.h"

namespace limn {

/// Creates a context on the card that CUDA knows by this number. Throws DeviceFailure or OutOfDeviceMemory.
std::unique_ptr<Device> makeCudaDevice(int cudaNumber);

}  // namespace limn
