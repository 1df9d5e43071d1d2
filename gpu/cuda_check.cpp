#include "gpu/cuda_check.h"

#include <format>

#include "core/compute/device.h"

namespace limn {

void check(cudaError_t status) {
    using Outlook = DeviceFailure::Outlook;
    if (status == cudaSuccess) return;
    cudaGetLastError();  // or the next launch would report it again
    switch (status) {
        case cudaErrorMemoryAllocation:
            throw OutOfDeviceMemory("the GPU is out of memory");
        case cudaErrorInsufficientDriver:
        case cudaErrorSystemDriverMismatch:
        case cudaErrorUnsupportedPtxVersion:
            throw DeviceFailure("the NVIDIA driver is too old (Limn needs version 580 or later)",
                                Outlook::Permanent);
        case cudaErrorNoKernelImageForDevice:
        case cudaErrorNoDevice:
            throw DeviceFailure("the GPU is not supported (Limn needs Turing or later)", Outlook::Permanent);
        case cudaErrorDevicesUnavailable:
        case cudaErrorSystemNotReady:
            throw DeviceFailure("another program has the GPU to itself", Outlook::MayRecover);
        default:
            throw DeviceFailure(std::format("the GPU failed ({}), and is left alone until Limn restarts",
                                            cudaGetErrorString(status)),
                                Outlook::Permanent);
    }
}

}  // namespace limn
