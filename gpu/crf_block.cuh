#pragma once

#include "core/kernels/crf.h"

// CrfStep, a block of voxels at a time, with the neighbourhood in shared memory. A block takes its label
// pairs in turn: given the neighbours' votes on one pair, the work is that of a two-class CRF.

namespace limn::crf_block {

constexpr int kX = 32, kY = 8, kZ = 4;  // one thread for each column along z
constexpr int kRadius = CrfModel::kRadius, kWidth = CrfModel::kWidth;
constexpr int kPaddedX = kX + 2 * kRadius, kPaddedY = kY + 2 * kRadius, kPaddedZ = kZ + 2 * kRadius;
constexpr unsigned kNoPair = 0xFFFFFFFFU;  // no local label has the number 65535

using Neighbourhood = float2[kPaddedZ][kPaddedY][kPaddedX];  // level and vote

__device__ inline void gather(const CrfStep& step, const Index3& corner, const LabelPair& pair,
                              Neighbourhood& near) {
    const float scale = step.edgeScale(pair);
    for (int slot = threadIdx.y * kX + threadIdx.x; slot < kPaddedX * kPaddedY; slot += kX * kY) {
        const int x = slot % kPaddedX, y = slot / kPaddedX;
#pragma unroll
        for (int z = 0; z < kPaddedZ; ++z) {
            const Index3 at = corner + Index3{x - kRadius, y - kRadius, z - kRadius};
            const std::int64_t voxel = step.size.offsetOf(clampedTo(step.size, at));
            near[z][y][x] = {step.level(voxel, scale), step.vote(voxel, pair)};
        }
    }
}

/// Each value read from shared memory serves every voxel of the column that it is a neighbour of.
__device__ inline void receive(const CrfModel& model, const Neighbourhood& near, Messages (&messages)[kZ]) {
    float own[kZ];
#pragma unroll
    for (int z = 0; z < kZ; ++z) own[z] = near[z + kRadius][threadIdx.y + kRadius][threadIdx.x + kRadius].x;
#pragma unroll
    for (int plane = 0; plane < kPaddedZ; ++plane) {
#pragma unroll 1
        for (int j = 0; j < kWidth; ++j) {
#pragma unroll
            for (int i = 0; i < kWidth; ++i) {
                const float2 other = near[plane][threadIdx.y + j][threadIdx.x + i];
#pragma unroll
                for (int z = 0; z < kZ; ++z) {
                    const int k = plane - z;
                    if (k >= 0 && k < kWidth)
                        messages[z].add(model.spatial[k][j][i], other.x - own[z], other.y);
                }
            }
        }
    }
}

__global__ void __launch_bounds__(kX* kY, 4)
    update(const __grid_constant__ CrfStep step, const Size3 blocks) {
    __shared__ Neighbourhood near;
    __shared__ unsigned chosen;
    const unsigned acrossX = blocks.x, acrossY = blocks.y;
    const Index3 corner{blockIdx.x % acrossX * kX, blockIdx.x / acrossX % acrossY * kY,
                        blockIdx.x / acrossX / acrossY * kZ};
    const Index3 column = corner + Index3{threadIdx.x, threadIdx.y, 0};

    unsigned waiting[kZ];
#pragma unroll
    for (int z = 0; z < kZ; ++z) {
        const Index3 at = column + Index3{0, 0, z};
        const bool wanted = step.size.contains(at) && step.unsettled(step.size.offsetOf(at));
        waiting[z] = wanted ? step.pairs[step.size.offsetOf(at)].key() : kNoPair;
    }
    while (true) {
        unsigned least = kNoPair;
#pragma unroll
        for (const unsigned key : waiting) least = min(least, key);
        if (threadIdx.x == 0 && threadIdx.y == 0) chosen = kNoPair;
        if (__syncthreads_or(least != kNoPair) == 0) return;
        unsigned leastOfWarp = least;
        for (int distance = kX / 2; distance > 0; distance /= 2) {
            leastOfWarp = min(leastOfWarp, __shfl_xor_sync(0xFFFFFFFFU, leastOfWarp, distance));
        }
        if (threadIdx.x == 0) atomicMin(&chosen, leastOfWarp);
        __syncthreads();
        const unsigned key = chosen;
        gather(step, corner, LabelPair::ofKey(key), near);
        __syncthreads();
        if (least != key) continue;

        Messages messages[kZ];
        receive(step.model, near, messages);
#pragma unroll
        for (int z = 0; z < kZ; ++z) {
            if (waiting[z] != key) continue;
            const std::int64_t voxel = step.size.offsetOf(column + Index3{0, 0, z});
            step.nextLeans[voxel] = messages[z].lean(step.model, step.margins[voxel]);
            waiting[z] = kNoPair;
        }
    }
}

}  // namespace limn::crf_block
