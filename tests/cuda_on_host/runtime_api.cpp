#include <algorithm>
#include <cstring>
#include <utility>

#include "tests/cuda_on_host/card.h"
#include "tests/cuda_on_host/device_code.h"

using namespace limn::host_cuda;

namespace {

thread_local cudaError_t lastError = cudaSuccess;

/// With no context current, the real runtime would make one that outlives Limn's.
template <typename Call>
cudaError_t inContext(const Call& call) {
    const std::scoped_lock lock(Card::only().mutex);
    if (contextStack().current() == nullptr) misuse("the runtime is called outside a context");
    call(*contextStack().current());
    return cudaSuccess;
}

template <typename T>
T& owned(std::list<T>& all, T* handle) {
    if (std::ranges::none_of(all, [&](const T& held) { return &held == handle; }))
        misuse("a stream or an event is not of this context");
    return *handle;
}

cudaError_t queue(cudaStream_t stream, std::function<void()> step) {
    return inContext(
        [&](Context& context) { owned(context.streams, stream).waiting.push_back(std::move(step)); });
}

bool fits(const dim3& size, const std::array<unsigned, 3>& most) {
    return size.x > 0 && size.y > 0 && size.z > 0 && size.x <= most[0] && size.y <= most[1] &&
           size.z <= most[2];
}

}  // namespace

void limn::host_cuda::queueGrid(const dim3& blocks, const dim3& threads, cudaStream_t stream,
                                std::function<void()> kernel) {
    if (fits(blocks, kLargestGrid) && fits(threads, kLargestBlock) &&
        threads.x * threads.y * threads.z <= kMostThreads) {
        queue(stream, [=, kernel = std::move(kernel)] { runGrid(blocks, threads, kernel); });
    } else {
        lastError = cudaErrorInvalidConfiguration;
    }
}

bool limn::host_cuda::liesOnCard(const void* address) {
    return contextStack().current()->onCard.holds(address, 0);
}

cudaError_t cudaGetLastError() {
    return std::exchange(lastError, cudaSuccess);
}

cudaError_t cudaDeviceSynchronize() {
    return inContext([](Context& context) { context.finish(); });
}

cudaError_t cudaMalloc(void** memory, std::size_t bytes) {
    const std::scoped_lock lock(Card::only().mutex);
    if (bytes > Card::only().freeBytes()) return lastError = cudaErrorMemoryAllocation;
    return inContext([&](Context& context) {
        *memory = context.onCard.allocate(bytes);
        context.onCard.hide(true);
    });
}

cudaError_t cudaMallocHost(void** memory, std::size_t bytes) {
    return inContext([&](Context& context) { *memory = context.pinned.allocate(bytes); });
}

cudaError_t cudaFreeHost(void* memory) {
    return inContext([&](Context& context) { context.pinned.release(memory); });
}

// A card may wait for its work here, but need not.
cudaError_t cudaFree(void* memory) {
    return inContext([&](Context& context) { context.onCard.release(memory); });
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
    inContext([&](Context& context) {
        const bool up = kind == cudaMemcpyHostToDevice;
        if (!context.onCard.holds(up ? to : from, bytes) || !context.pinned.holds(up ? from : to, bytes))
            misuse("a copy leaves the card's memory, or the pinned memory");
    });
    return queue(stream, [=] { std::memcpy(to, from, bytes); });
}

cudaError_t cudaMemsetAsync(void* to, int value, std::size_t bytes, cudaStream_t stream) {
    inContext([&](Context& context) {
        if (!context.onCard.holds(to, bytes)) misuse("a fill leaves the card's memory");
    });
    return queue(stream, [=] { std::memset(to, value, bytes); });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned /*flags*/) {
    return inContext([&](Context& context) { *stream = &context.streams.emplace_back(); });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    return inContext([&](Context& context) {
        context.waitFor([&] { owned(context.streams, stream).runUntil(stream->queued()); });
    });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event) {
    return inContext([&](Context& context) {
        queue(stream, [asRecorded = owned(context.events, event)] { asRecorded.reach(); });
    });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned /*flags*/) {
    return inContext([&](Context& context) { *event = &context.events.emplace_back(); });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    return inContext([&](Context& context) {
        owned(context.events, event) = {stream, owned(context.streams, stream).queued()};
    });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
    return inContext(
        [&](Context& context) { context.waitFor([&] { owned(context.events, event).reach(); }); });
}
