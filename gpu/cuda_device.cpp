#include "gpu/cuda_device.h"

#include <algorithm>
#include <array>

#include "core/base/byte_size.h"
#include "gpu/cuda_check.h"
#include "gpu/launch.h"

namespace limn {
namespace {

/// Owns a CUDA handle. Releasing can fail only on a device that has failed, which its next use reports.
template <typename T, cudaError_t (*Release)(T*)>
using Owned = std::unique_ptr<T, decltype([](T* handle) { Release(handle); })>;

using Stream = Owned<CUstream_st, cudaStreamDestroy>;
using Event = Owned<CUevent_st, cudaEventDestroy>;
using Pinned = Owned<void, cudaFreeHost>;

Stream makeStream() {
    cudaStream_t stream = nullptr;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    return Stream(stream);
}

/// Pinned memory that one chunk of a copy passes through, and the event that says it has.
class Slot {
public:
    static constexpr std::int64_t kBytes = 4 * kMiB;

    Slot() {
        void* memory = nullptr;
        check(cudaMallocHost(&memory, kBytes));
        memory_.reset(memory);
        cudaEvent_t event = nullptr;
        check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
        copied_.reset(event);
    }

    std::byte* data() const { return static_cast<std::byte*>(memory_.get()); }
    cudaEvent_t copied() const { return copied_.get(); }

private:
    Pinned memory_;
    Event copied_;
};

/// Copies run through a ring of slots, so the host fills or drains one while the bus moves another.
class CudaDevice : public Device {
public:
    explicit CudaDevice(int number) : number_(number) {}
    CudaDevice(const CudaDevice&) = delete;
    CudaDevice& operator=(const CudaDevice&) = delete;
    ~CudaDevice() override { drain(); }

    DeviceKind kind() const override { return DeviceKind::Cuda; }
    std::int64_t stagingBytes() const override { return kSlots * Slot::kBytes; }

    DeviceSpan<std::byte> allocate(std::int64_t bytes) override {
        select();
        void* memory = nullptr;
        check(cudaMalloc(&memory, bytes));
        return {static_cast<std::byte*>(memory), bytes};
    }

    void release(DeviceSpan<std::byte> memory) noexcept override {
        drain();
        cudaFree(memory.data);
    }

    void stream(DeviceSpan<std::byte> to, std::int64_t unit, const Source& source, Timing timing) override {
        select();
        cudaStream_t lane = timing == Timing::Early ? earlyCopies_.get() : work_.get();
        const std::int64_t step = chunkSize(unit);
        for (std::int64_t offset = 0; offset < to.size; offset += step) {
            const auto bytes = static_cast<std::size_t>(std::min(step, to.size - offset));
            const Slot& slot = freeSlot();
            source(offset, {slot.data(), bytes});
            check(cudaMemcpyAsync(to.data + offset, slot.data(), bytes, cudaMemcpyHostToDevice, lane));
            check(cudaEventRecord(slot.copied(), lane));
            if (timing == Timing::Early) check(cudaStreamWaitEvent(work_.get(), slot.copied()));
        }
    }

    void fetch(DeviceSpan<const std::byte> from, std::int64_t unit, const Sink& sink) override {
        select();
        const std::int64_t step = chunkSize(unit);
        const auto sizeAt = [&](std::int64_t offset) {
            return static_cast<std::size_t>(std::min(step, from.size - offset));
        };
        const auto request = [&](std::int64_t offset) -> const Slot* {
            if (offset >= from.size) return nullptr;
            const Slot& slot = freeSlot();
            check(cudaMemcpyAsync(slot.data(), from.data + offset, sizeAt(offset), cudaMemcpyDeviceToHost,
                                  work_.get()));
            check(cudaEventRecord(slot.copied(), work_.get()));
            return &slot;
        };
        const Slot* arriving = request(0);
        for (std::int64_t offset = 0; arriving != nullptr; offset += step) {
            const Slot* following = request(offset + step);
            check(cudaEventSynchronize(arriving->copied()));
            sink(offset, {arriving->data(), sizeAt(offset)});
            arriving = following;
        }
    }

    void launch(const Kernel& kernel) override {
        select();
        check(launchOn(work_.get(), kernel));
    }

    void finish() override {
        select();
        check(cudaStreamSynchronize(work_.get()));
    }

private:
    static constexpr std::int64_t kSlots = 4;

    /// The choice of card belongs to a thread, and jobs may come on any.
    void select() const { check(cudaSetDevice(number_)); }

    void drain() noexcept {
        cudaSetDevice(number_);
        cudaStreamSynchronize(work_.get());
    }

    static std::int64_t chunkSize(std::int64_t unit) {
        if (unit < 1 || unit > kLargestUnit) throw std::invalid_argument("a copy's unit is out of range");
        return Slot::kBytes / unit * unit;
    }

    const Slot& freeSlot() {
        const Slot& slot = slots_[nextSlot_++ % kSlots];
        check(cudaEventSynchronize(slot.copied()));
        return slot;
    }

    int number_;
    Stream work_ = makeStream();
    Stream earlyCopies_ = makeStream();
    std::array<Slot, kSlots> slots_;
    std::size_t nextSlot_ = 0;
};

}  // namespace

std::unique_ptr<Device> makeCudaDevice(int cudaNumber) {
    check(cudaSetDevice(cudaNumber));
    return std::make_unique<CudaDevice>(cudaNumber);
}

}  // namespace limn
