#include "gpu/launch.h"

#include <algorithm>

#include "core/base/checked.h"
#include "core/kernels/convolve_warp.h"
#include "core/kernels/kernel.h"
#include "gpu/crf_block.cuh"

namespace limn {
namespace {

constexpr int kThreads = 256;
constexpr int kRowThreads = 32, kRows = kThreads / kRowThreads;
constexpr std::int64_t kMostBlocks = 0x7FFFFFFF, kMostRowBlocks = 0xFFFF;

unsigned blocksFor(std::int64_t items, std::int64_t perBlock, std::int64_t most) {
    return static_cast<unsigned>(std::min(divideRoundingUp(items, perBlock), most));
}

template <typename K>
__global__ void eachItem(const __grid_constant__ K kernel, const std::int64_t count) {
    const std::int64_t step = std::int64_t{gridDim.x} * kThreads;
    for (std::int64_t item = std::int64_t{blockIdx.x} * kThreads + threadIdx.x; item < count; item += step)
        kernel(item);
}

template <typename K>
__global__ void eachVoxel(const __grid_constant__ K kernel, const Size3 size) {
    const std::int64_t x = std::int64_t{blockIdx.x} * kRowThreads + threadIdx.x;
    if (x >= size.x) return;
    for (std::int64_t z = blockIdx.z; z < size.z; z += gridDim.z) {
        for (std::int64_t y = blockIdx.y * kRows + threadIdx.y; y < size.y; y += gridDim.y * kRows)
            kernel(Index3{x, y, z});
    }
}

constexpr int kWarpsPerBlock = 4;

/// The kind is fixed at compile time, so that the divisions by the kernel's side are cheap.
template <Convolve::Kind Kind>
__global__ void onTensorCores(Convolve layer) {
    layer.kind = Kind;
    const int warp = blockIdx.x * kWarpsPerBlock + threadIdx.y;
    if (warp >= ConvolveLane::warpsFor(layer)) return;
    ConvolveLane lane(layer, warp, threadIdx.x);
#pragma unroll 2
    for (int term = 0; term < layer.terms(); term += ConvolveLane::kTermsPerStep) {
        const ConvolveLane::Fragments fragments = lane.load(term);
        __syncwarp();
#pragma unroll
        for (int tile = 0; tile < ConvolveLane::kTiles; ++tile) {
            asm volatile("mma.sync.aligned.m8n8k16.row.col.s32.u8.s8.s32 {%0, %1}, {%2}, {%3}, {%0, %1};"
                         : "+r"(lane.totals[tile][0]), "+r"(lane.totals[tile][1])
                         : "r"(fragments.inputs[tile]), "r"(fragments.weights));
        }
    }
    lane.finish();
}

template <typename K>
void start(cudaStream_t stream, const K& kernel) {
    const std::int64_t count = kernel.count();
    if (count > 0) eachItem<<<blocksFor(count, kThreads, kMostBlocks), kThreads, 0, stream>>>(kernel, count);
}

template <GridKernel K>
void start(cudaStream_t stream, const K& kernel) {
    const Size3 size = kernel.extent();
    const dim3 blocks(blocksFor(size.x, kRowThreads, kMostBlocks), blocksFor(size.y, kRows, kMostRowBlocks),
                      blocksFor(size.z, 1, kMostRowBlocks));
    if (size.count() > 0) eachVoxel<<<blocks, dim3(kRowThreads, kRows), 0, stream>>>(kernel, size);
}

void start(cudaStream_t stream, const Clear& kernel) {
    if (kernel.count() > 0)
        cudaMemsetAsync(kernel.bytes.data, static_cast<int>(kernel.value), kernel.count(), stream);
}

void start(cudaStream_t stream, const Convolve& layer) {
    using enum Convolve::Kind;
    const auto kernel = layer.kind == Same ? onTensorCores<Same>
                                           : (layer.kind == Down ? onTensorCores<Down> : onTensorCores<Up>);
    const unsigned blocks = blocksFor(ConvolveLane::warpsFor(layer), kWarpsPerBlock, kMostBlocks);
    kernel<<<blocks, dim3(ConvolveLane::kLanes, kWarpsPerBlock), 0, stream>>>(layer);
}

void start(cudaStream_t stream, const CrfStep& step) {
    using namespace crf_block;
    const Size3 blocks{divideRoundingUp(step.size.x, kX), divideRoundingUp(step.size.y, kY),
                       divideRoundingUp(step.size.z, kZ)};
    if (blocks.count() > 0)
        update<<<static_cast<unsigned>(blocks.count()), dim3(kX, kY), 0, stream>>>(step, blocks);
}

}  // namespace

cudaError_t launchOn(cudaStream_t stream, const Kernel& kernel) {
    kernel.visit([&](const auto& chosen) { start(stream, chosen); });
    return cudaGetLastError();
}

}  // namespace limn
