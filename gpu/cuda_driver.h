#pragma once

#include <memory>

#include "core/compute/gpu_driver.h"

namespace limn {

/// The machine's NVIDIA cards. Making it loads nothing, and is safe with no driver installed.
/// Null in a build without CUDA.
std::shared_ptr<GpuDriver> makeCudaDriver();

}  // namespace limn
