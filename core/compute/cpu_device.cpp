#include "core/compute/cpu_device.h"

#include <algorithm>

#include "core/base/parallel.h"
#include "core/compute/cpu_schedules.h"
#include "core/kernels/kernel.h"
#include "core/platform/host_memory.h"

namespace limn {
namespace {

constexpr std::int64_t kItemsPerThread = 1 << 14;

// Each thread works on its own copy of the kernel, whose fields the compiler can then keep in registers.

template <typename K>
void run(const K& shared) {
    parallelFor(shared.count(), kItemsPerThread, [&](std::int64_t begin, std::int64_t end) {
        const K kernel = shared;
        if constexpr (requires { kernel.run(begin, end); }) {
            kernel.run(begin, end);
        } else {
            for (std::int64_t item = begin; item < end; ++item) kernel(item);
        }
    });
}

template <GridKernel K>
void run(const K& shared) {
    const Size3 size = shared.extent();
    if (size.count() == 0) return;
    parallelFor(size.y * size.z, kItemsPerThread / size.x, [&](std::int64_t begin, std::int64_t end) {
        const K kernel = shared;
        for (std::int64_t row = begin; row < end; ++row) {
            const std::int64_t y = row % size.y, z = row / size.y;
            for (std::int64_t x = 0; x < size.x; ++x) kernel(Index3{x, y, z});
        }
    });
}

void run(const Convolve& kernel) {
    runVectorised(kernel);
}

void run(const CrfStep& kernel) {
    runVectorised(kernel);
}

}  // namespace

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
    kernel.visit([](const auto& chosen) { run(chosen); });
}

}  // namespace limn
