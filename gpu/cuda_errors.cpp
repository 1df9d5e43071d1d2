#include "gpu/cuda_errors.h"

#include <format>

#include "core/compute/device.h"

namespace limn {

void check(CudaStatus status) {
    using enum CudaStatus;
    using enum DeviceFailure::Outlook;
    switch (status) {
        case Success:
            return;
        case OutOfMemory:
            throw OutOfDeviceMemory("the GPU is out of memory");
        case StubLibrary:
            throw DeviceFailure("no NVIDIA driver was found", MayRecover);
        case OldDriver:
        case OldPtxCompiler:
        case NoForwardCompatibility:
            throw DeviceFailure("the NVIDIA driver is too old (Limn needs version 580 or later)", Permanent);
        case Unavailable:
            throw DeviceFailure("another program has the GPU to itself", MayRecover);
        case NoDevice:
            throw DeviceFailure("CUDA finds no GPU, or CUDA_VISIBLE_DEVICES hides them all", Permanent);
        case NoKernelImage:
            throw DeviceFailure("the GPU is not supported (Limn needs Turing or later)", Permanent);
        case SystemNotReady:
            throw DeviceFailure("an NVIDIA service, such as the fabric manager, is not running", MayRecover);
        case DriverMismatch:
            throw DeviceFailure(
                "the NVIDIA driver's parts differ in version (restart the computer after an update)",
                Permanent);
    }
    throw DeviceFailure(std::format("the GPU failed (CUDA error {}), and is left alone until Limn restarts",
                                    static_cast<int>(status)),
                        Permanent);
}

}  // namespace limn
