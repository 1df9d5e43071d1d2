#pragma once

#include <cuda_runtime_api.h>

namespace limn {

struct Kernel;

/// Queues a kernel, and returns the status of doing so.
cudaError_t launchOn(cudaStream_t stream, const Kernel& kernel);

}  // namespace limn
