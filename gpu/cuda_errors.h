#pragma once

namespace limn {

/// The statuses that Limn tells apart. CUDA's driver and its runtime give them the same numbers.
enum class CudaStatus : int {  // NOLINT(performance-enum-size): it holds any status
    Success = 0,
    OutOfMemory = 2,
    StubLibrary = 34,
    OldDriver = 35,
    Unavailable = 46,
    NoDevice = 100,
    NoKernelImage = 209,
    OldPtxCompiler = 222,
    SystemNotReady = 802,
    DriverMismatch = 803,
    NoForwardCompatibility = 804,
};

/// Throws OutOfDeviceMemory or DeviceFailure, with a reason for the user, for anything but success.
void check(CudaStatus status);

}  // namespace limn
