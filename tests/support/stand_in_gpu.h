#pragma once

#include <algorithm>
#include <atomic>
#include <cstring>
#include <new>
#include <stop_token>
#include <vector>

#include "core/base/byte_size.h"
#include "core/compute/gpu_driver.h"
#include "core/kernels/kernel.h"

namespace limn::test {

/// A card made of host memory, which runs each kernel's own per-item code and fails when told to.
class StandInGpu : public GpuDriver, public std::enable_shared_from_this<StandInGpu> {
public:
    enum class Fault : std::uint8_t { OutOfMemory, Sticky, WrongAnswers };

    static constexpr std::int64_t kTotalBytes = 8 * kGiB;

    /// What other programs leave free.
    std::atomic<std::int64_t> leftFree = kTotalBytes;
    /// Allocations beyond this fail, though the card reports them as free.
    std::atomic<std::int64_t> reallyFree = kTotalBytes;
    /// The allocation, copy or launch with this number, counted from 0, meets the fault.
    std::atomic<std::int64_t> failAt = -1;
    std::atomic<Fault> fault = Fault::Sticky;
    /// The one with this number asks `stop` to stop.
    std::atomic<std::int64_t> stopAt = -1;
    std::stop_source stop;

    std::atomic<std::int64_t> operations = 0;
    std::atomic<std::int64_t> allocated = 0, uploaded = 0;
    std::atomic<std::int64_t> peakAllocated = 0;
    std::atomic<int> contextsOpened = 0, contextsOpen = 0;

    std::vector<GpuInfo> cards() override { return {{0, "Stand-in", kTotalBytes, leftFree - allocated}}; }
    std::string version() override { return "stand-in"; }
    std::unique_ptr<Device> open(int /*number*/) override {
        ++contextsOpened;
        return std::make_unique<Card>(shared_from_this());
    }

private:
    class Card : public Device {
    public:
        explicit Card(std::shared_ptr<StandInGpu> gpu) : gpu_(std::move(gpu)) { ++gpu_->contextsOpen; }
        Card(const Card&) = delete;
        Card& operator=(const Card&) = delete;
        ~Card() override { --gpu_->contextsOpen; }

        DeviceKind kind() const override { return DeviceKind::Cuda; }
        std::int64_t stagingBytes() const override { return kLargestUnit; }

        DeviceSpan<std::byte> allocate(std::int64_t bytes) override {
            operate();
            if (gpu_->allocated + bytes > std::min<std::int64_t>(gpu_->leftFree, gpu_->reallyFree)) {
                throw OutOfDeviceMemory("the stand-in is full");
            }
            auto* memory = static_cast<std::byte*>(::operator new(bytes, kAlignment));
            std::memset(memory, 0xCD, bytes);  // as on a real card, fresh memory is not zero
            gpu_->peakAllocated = std::max<std::int64_t>(gpu_->peakAllocated, gpu_->allocated += bytes);
            return {memory, bytes};
        }

        void release(DeviceSpan<std::byte> memory) noexcept override {
            gpu_->allocated -= memory.size;
            ::operator delete(memory.data, kAlignment);
        }

        void stream(DeviceSpan<std::byte> to, std::int64_t unit, const Source& source,
                    Timing /*timing*/) override {
            inChunks(to, unit, source);
            gpu_->uploaded += to.size;
        }

        void fetch(DeviceSpan<const std::byte> from, std::int64_t unit, const Sink& sink) override {
            inChunks(from, unit, sink);
        }

        void launch(const Kernel& kernel) override {
            operate();
            if (gpu_->fault == Fault::WrongAnswers && std::holds_alternative<Convolve>(kernel)) return;
            kernel.visit([]<typename K>(const K& chosen) {
                if constexpr (GridKernel<K>) {
                    forEachVoxel(Box::of(chosen.extent()), chosen);
                } else {
                    for (std::int64_t item = chosen.count(); item-- > 0;) chosen(item);
                }
            });
        }

        void finish() override { operate(); }

    private:
        static constexpr std::align_val_t kAlignment{256};

        /// Small chunks, so that small tests cross their borders.
        template <typename Byte, typename Visit>
        void inChunks(DeviceSpan<Byte> memory, std::int64_t unit, const Visit& visit) {
            operate();
            if (unit < 1 || unit > kLargestUnit) throw std::invalid_argument("a copy's unit is out of range");
            const std::int64_t step = std::max<std::int64_t>(50000 / unit, 1) * unit;
            for (std::int64_t offset = 0; offset < memory.size; offset += step) {
                visit(offset, std::span(memory.data + offset, std::min(step, memory.size - offset)));
            }
        }

        void operate() {
            if (gpu_->operations == gpu_->stopAt) gpu_->stop.request_stop();
            if (gpu_->operations++ == gpu_->failAt) {
                if (gpu_->fault == Fault::OutOfMemory) throw OutOfDeviceMemory("the stand-in is full");
                broken_ = true;
            }
            if (broken_) throw DeviceFailure("the stand-in failed", DeviceFailure::Outlook::Permanent);
        }

        std::shared_ptr<StandInGpu> gpu_;
        bool broken_ = false;
    };
};

}  // namespace limn::test
