#pragma once

#include <cuda_runtime_api.h>

namespace limn {

/// Throws OutOfDeviceMemory or DeviceFailure for anything but success.
void check(cudaError_t status);

}  // namespace limn
