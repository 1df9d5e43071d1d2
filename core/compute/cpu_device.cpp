#include "core/compute/cpu_device.h"

#include "core/compute/cpu_schedules.h"
#include "core/kernels/kernel.h"
#include "core/platform/host_memory.h"

namespace limn {
DeviceSpan<std::byte> CpuDevice::allocate(std::int64_t bytes) {
    std::byte* memory = allocatePages(bytes);
    if (memory == nullptr) throw OutOfDeviceMemory("the host is out of memory");
    return {memory, bytes};
}

void CpuDevice::release(DeviceSpan<std::byte> memory) noexcept {
    releasePages(memory.data, memory.size);
}

void CpuDevice::stream(DeviceSpan<std::byte> to, std::int64_t /*unit*/, const Source& source,
                       Timing /*timing*/) {
    if (!to.empty()) source(0, {to.data, static_cast<std::size_t>(to.size)});
}

void CpuDevice::fetch(DeviceSpan<const std::byte> from, std::int64_t /*unit*/, const Sink& sink) {
    if (!from.empty()) sink(0, {from.data, static_cast<std::size_t>(from.size)});
}

void CpuDevice::launch(const Kernel& kernel) {
    if (const auto* layer = std::get_if<Convolve>(&kernel)) return runVectorised(*layer);
    if (const auto* step = std::get_if<CrfStep>(&kernel)) return runVectorised(*step);
    runInLoops(kernel);
}

}  // namespace limn
