#include <algorithm>
#include <array>
#include <vector>

#include "core/base/parallel.h"
#include "core/compute/cpu_schedules.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/compute/cpu_loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#ifdef __clang__
#define LIMN_INDEPENDENT_ITERATIONS
#else
#define LIMN_INDEPENDENT_ITERATIONS _Pragma("GCC ivdep")
#endif

HWY_BEFORE_NAMESPACE();
namespace limn::HWY_NAMESPACE {

constexpr std::int64_t kItemsPerThread = 1 << 14;

// Each thread works on its own copy of the kernel, whose fields the compiler can then keep in registers.

template <typename K>
HWY_FLATTEN void runItems(const K kernel, std::int64_t begin, std::int64_t end) {
    if constexpr (requires { kernel.run(begin, end); }) {
        kernel.run(begin, end);
    } else {
        LIMN_INDEPENDENT_ITERATIONS
        for (std::int64_t item = begin; item < end; ++item) kernel(item);
    }
}

template <typename K>
HWY_FLATTEN void runRows(const K kernel, std::int64_t begin, std::int64_t end) {
    const Size3 size = kernel.extent();
    for (std::int64_t row = begin; row < end; ++row) {
        const std::int64_t y = row % size.y, z = row / size.y;
        if constexpr (requires { kernel.row(y, z); }) {
            kernel.row(y, z);
        } else {
            LIMN_INDEPENDENT_ITERATIONS
            for (std::int64_t x = 0; x < size.x; ++x) kernel(Index3{x, y, z});
        }
    }
}

/// Adds whole rows of voxels first, and then takes each cell's columns from their sum.
HWY_FLATTEN void runRows(const Resample kernel, std::int64_t begin, std::int64_t end) {
    std::array<Footprint, kLargestEdge> across;
    for (int x = 0; x < kernel.edge; ++x) across[x] = kernel.footprint(0, x);
    const std::int64_t length = kernel.box.size().x;
    std::vector<float> levels(length), columns(length);
    for (std::int64_t row = begin; row < end; ++row) {
        const Footprint y = kernel.footprint(1, row % kernel.edge),
                        z = kernel.footprint(2, row / kernel.edge);
        std::ranges::fill(columns, 0.0F);
        for (int k = 0; k < z.count; ++k) {
            for (int j = 0; j < y.count; ++j) {
                kernel.voxels.read(kernel.box.low + Index3{0, y.voxels[j], z.voxels[k]}, length,
                                   levels.data());
                const float weight = z.weights[k] * y.weights[j];
                for (std::int64_t x = 0; x < length; ++x) columns[x] += weight * levels[x];
            }
        }
        float* cells = kernel.cells.range(row * kernel.edge, kernel.edge);
        for (int x = 0; x < kernel.edge; ++x) {
            float value = 0;
            for (int i = 0; i < across[x].count; ++i)
                value += across[x].weights[i] * columns[across[x].voxels[i]];
            cells[x] = value;
        }
    }
}

/// Interpolates one row of cells for a whole row of voxels.
HWY_FLATTEN void runRows(const RankLabel kernel, std::int64_t begin, std::int64_t end) {
    const Size3 size = kernel.extent(), grid{kernel.edge, kernel.edge, kernel.edge};
    std::vector<Between> across(size.x);
    for (std::int64_t x = 0; x < size.x; ++x)
        across[x] = kernel.between(kernel.part.low + Index3{x, 0, 0}, 0);
    std::array<float, kLargestEdge> line;
    for (std::int64_t row = begin; row < end; ++row) {
        const Index3 first = kernel.part.low + Index3{0, row % size.y, row / size.y};
        const Between y = kernel.between(first, 1), z = kernel.between(first, 2);
        const std::int16_t* heard = kernel.cells.range(grid.offsetOf({0, y.nearest(), z.nearest()}), grid.x);
        for (std::int64_t x = 0; x < grid.x; ++x) line[x] = interpolateAcross(kernel.cells, grid, x, y, z);
        const std::int64_t start = kernel.bestTwo.tile.offsetOf(first);
        for (std::int64_t x = 0; x < size.x; ++x) {
            const Between& at = across[x];
            if ((heard[at.nearest()] & 1) != 0) kernel.offer(start + x, at.mix(line[at.low], line[at.high]));
        }
    }
}

template <typename K>
void run(const K& kernel) {
    if constexpr (GridKernel<K>) {
        const Size3 size = kernel.extent();
        if (size.count() == 0) return;
        parallelFor(size.y * size.z, kItemsPerThread / size.x,
                    [&](std::int64_t begin, std::int64_t end) HWY_ATTR { runRows(kernel, begin, end); });
    } else {
        parallelFor(kernel.count(), kItemsPerThread,
                    [&](std::int64_t begin, std::int64_t end) HWY_ATTR { runItems(kernel, begin, end); });
    }
}

void runKernel(const Kernel& kernel) {
    kernel.visit([](const auto& chosen) HWY_ATTR { run(chosen); });
}

}  // namespace limn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace limn {

HWY_EXPORT(runKernel);

void runInLoops(const Kernel& kernel) {
    HWY_DYNAMIC_DISPATCH(runKernel)(kernel);
}

}  // namespace limn
#endif
