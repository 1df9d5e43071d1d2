#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/compute/gpu_driver.h"
#include "core/platform/shared_library.h"
#include "gpu/cuda_errors.h"

namespace limn {

/// The two libraries that come with NVIDIA's driver. CUDA's says which cards this process may use, so it
/// alone reads CUDA_VISIBLE_DEVICES. NVML says how much of each is free, without a context. They number the
/// cards differently, and are matched by UUID. Any thread may call it.
class Nvidia {
public:
    class Context;

    /// Throws DeviceFailure if there is no usable driver.
    explicit Nvidia(const char* cudaFile = "libcuda.so.1", const char* nvmlFile = "libnvidia-ml.so.1");
    Nvidia(const Nvidia&) = delete;
    Nvidia& operator=(const Nvidia&) = delete;
    ~Nvidia();

    /// Leaves out cards that do not answer. A MIG instance has its own memory, and its card's number.
    std::vector<GpuInfo> cards() const;
    std::string driverVersion() const;

private:
    struct Card {
        int number = 0;
        int inCuda = 0;
        void* inNvml = nullptr;
    };

    void add(int ordinal);

    SharedLibrary cuda_, nvml_;
    std::vector<Card> cards_;
};

/// A CUDA context of our own. Ending it frees all that was made in it, and leaves alone the primary context,
/// which a program that embeds Limn may be using.
class Nvidia::Context {
public:
    /// Makes the context current on this thread for as long as it lives.
    using Use = std::unique_ptr<const Context, void (*)(const Context*)>;

    /// Throws DeviceFailure or OutOfDeviceMemory.
    Context(std::shared_ptr<const Nvidia> nvidia, int number);
    Context(const Context&) = delete;
    Context& operator=(const Context&) = delete;
    ~Context();

    /// Empty if the context has failed.
    Use tryToUse() const noexcept;
    /// Throws DeviceFailure.
    Use use() const;

private:
    static void leave(const Context* context);

    std::shared_ptr<const Nvidia> nvidia_;
    void* handle_ = nullptr;
};

}  // namespace limn
