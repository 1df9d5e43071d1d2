#pragma once

#include <string>
#include <vector>

#include "core/compute/gpu_driver.h"
#include "core/platform/shared_library.h"

namespace limn {

/// NVIDIA's management library, which comes with the driver. It tells how much memory is free without
/// creating a CUDA context. Any thread may call it.
class Nvml {
public:
    struct Card {
        GpuInfo info;
        std::string uuid;  ///< "GPU-" and 32 hexadecimal digits, with dashes
    };

    /// Throws DeviceFailure if there is no driver.
    Nvml();
    Nvml(const Nvml&) = delete;
    Nvml& operator=(const Nvml&) = delete;
    ~Nvml();

    /// Leaves out cards that do not answer.
    std::vector<Card> cards() const;
    std::string driverVersion() const;

private:
    template <typename... Arguments>
    bool call(const char* name, Arguments... arguments) const;

    SharedLibrary library_{"libnvidia-ml.so.1"};
};

}  // namespace limn
