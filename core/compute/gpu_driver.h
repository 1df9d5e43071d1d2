#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/compute/device.h"

namespace limn {

struct GpuInfo {
    int number = 0;  ///< As nvidia-smi counts them.
    std::string name;
    std::int64_t totalBytes = 0;
    std::int64_t freeBytes = 0;
};

/// How core reaches the machine's GPUs. gpu/cuda_driver.h makes the real one.
class GpuDriver {
public:
    virtual ~GpuDriver() = default;

    /// The cards as they are right now. Creates no context; any thread may call it.
    /// Throws DeviceFailure if there is no usable driver.
    virtual std::vector<GpuInfo> cards() = 0;
    /// Empty if there is no driver.
    virtual std::string version() = 0;
    /// Creates a context on a card. Throws DeviceFailure or OutOfDeviceMemory.
    virtual std::unique_ptr<Device> open(int number) = 0;
};

}  // namespace limn
