#pragma once

#include "core/compute/device.h"

namespace limn {

/// Runs kernels on the host's threads, with vector instructions for the network and the CRF.
class CpuDevice : public Device {
public:
    DeviceKind kind() const override { return DeviceKind::Cpu; }
    std::int64_t stagingBytes() const override { return 0; }
    DeviceSpan<std::byte> allocate(std::int64_t bytes) override;
    void release(DeviceSpan<std::byte> memory) noexcept override;
    void stream(DeviceSpan<std::byte> to, std::int64_t unit, const Source& source, Timing timing) override;
    void fetch(DeviceSpan<const std::byte> from, std::int64_t unit, const Sink& sink) override;
    void launch(const Kernel& kernel) override;
    void finish() override {}
};

}  // namespace limn
