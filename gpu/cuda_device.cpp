#include "gpu/cuda_device.h"

#include <algorithm>
#include <array>

#include "core/base/byte_size.h"
#include "gpu/launch.h"

namespace limn {
namespace {

void check(cudaError_t status) {
    if (status != cudaSuccess) cudaGetLastError();  // or the next launch would report it again
    limn::check(static_cast<CudaStatus>(status));
}

/// Pinned memory that one chunk of a copy passes through, and the event that says it has.
struct Slot {
    static constexpr std::int64_t kBytes = 4 * kMiB;

    std::byte* data = nullptr;
    cudaEvent_t copied = nullptr;
};

/// Copies run through a ring of slots, so the host fills or drains one while the bus moves another.
class CudaDevice : public Device {
public:
    CudaDevice(std::shared_ptr<const Nvidia> nvidia, int number) : context_(std::move(nvidia), number) {
        const auto current = context_.use();
        check(cudaStreamCreateWithFlags(&work_, cudaStreamNonBlocking));
        check(cudaStreamCreateWithFlags(&earlyCopies_, cudaStreamNonBlocking));
        for (Slot& slot : slots_) {
            check(cudaMallocHost(reinterpret_cast<void**>(&slot.data), Slot::kBytes));
            check(cudaEventCreateWithFlags(&slot.copied, cudaEventDisableTiming));
        }
    }
    CudaDevice(const CudaDevice&) = delete;
    CudaDevice& operator=(const CudaDevice&) = delete;
    ~CudaDevice() override {
        if (const auto current = context_.tryToUse()) {
            cudaDeviceSynchronize();
            // The context would free these too, but compute-sanitizer counts that as a leak.
            for (const Slot& slot : slots_) cudaFreeHost(slot.data);
        }
    }

    DeviceKind kind() const override { return DeviceKind::Cuda; }
    std::int64_t stagingBytes() const override { return kSlots * Slot::kBytes; }

    DeviceSpan<std::byte> allocate(std::int64_t bytes) override {
        const auto current = context_.use();
        void* memory = nullptr;
        check(cudaMalloc(&memory, bytes));
        return {static_cast<std::byte*>(memory), bytes};
    }

    void release(DeviceSpan<std::byte> memory) noexcept override {
        if (const auto current = context_.tryToUse()) {
            cudaStreamSynchronize(work_);
            cudaFree(memory.data);
        }
    }

    void stream(DeviceSpan<std::byte> to, std::int64_t unit, const Source& source, Timing timing) override {
        const auto current = context_.use();
        cudaStream_t lane = timing == Timing::Early ? earlyCopies_ : work_;
        const std::int64_t step = chunkSize(unit);
        for (std::int64_t offset = 0; offset < to.size; offset += step) {
            const auto bytes = static_cast<std::size_t>(std::min(step, to.size - offset));
            const Slot& slot = freeSlot();
            source(offset, {slot.data, bytes});
            check(cudaMemcpyAsync(to.data + offset, slot.data, bytes, cudaMemcpyHostToDevice, lane));
            check(cudaEventRecord(slot.copied, lane));
            if (timing == Timing::Early) check(cudaStreamWaitEvent(work_, slot.copied));
        }
    }

    void fetch(DeviceSpan<const std::byte> from, std::int64_t unit, const Sink& sink) override {
        const auto current = context_.use();
        const std::int64_t step = chunkSize(unit);
        const auto sizeAt = [&](std::int64_t offset) {
            return static_cast<std::size_t>(std::min(step, from.size - offset));
        };
        const auto request = [&](std::int64_t offset) -> const Slot* {
            if (offset >= from.size) return nullptr;
            const Slot& slot = freeSlot();
            check(cudaMemcpyAsync(slot.data, from.data + offset, sizeAt(offset), cudaMemcpyDeviceToHost,
                                  work_));
            check(cudaEventRecord(slot.copied, work_));
            return &slot;
        };
        const Slot* arriving = request(0);
        for (std::int64_t offset = 0; arriving != nullptr; offset += step) {
            const Slot* following = request(offset + step);
            check(cudaEventSynchronize(arriving->copied));
            sink(offset, {arriving->data, sizeAt(offset)});
            arriving = following;
        }
    }

    void launch(const Kernel& kernel) override {
        const auto current = context_.use();
        check(launchOn(work_, kernel));
    }

    void finish() override {
        const auto current = context_.use();
        check(cudaStreamSynchronize(work_));
    }

private:
    static constexpr std::int64_t kSlots = 4;

    static std::int64_t chunkSize(std::int64_t unit) {
        if (unit < 1 || unit > kLargestUnit) throw std::invalid_argument("a copy's unit is out of range");
        return Slot::kBytes / unit * unit;
    }

    const Slot& freeSlot() {
        const Slot& slot = slots_[nextSlot_++ % kSlots];
        check(cudaEventSynchronize(slot.copied));
        return slot;
    }

    Nvidia::Context context_;  // owns the streams, and the slots' memory and events
    cudaStream_t work_ = nullptr, earlyCopies_ = nullptr;
    std::array<Slot, kSlots> slots_;
    std::size_t nextSlot_ = 0;
};

}  // namespace

std::unique_ptr<Device> makeCudaDevice(std::shared_ptr<const Nvidia> nvidia, int number) {
    return std::make_unique<CudaDevice>(std::move(nvidia), number);
}

}  // namespace limn
