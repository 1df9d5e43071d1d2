#pragma once

#include "core/kernels/levels.h"

namespace limn {

/// The voxels that make up one cell along one axis: it averages where cells are larger than voxels, and
/// interpolates where they are smaller. Very large cells take a sample, so a box's size does not set its
/// cost.
struct Footprint {
    static constexpr int kSampled = 4;

    int count = 0;
    int voxels[kSampled + 1] = {};
    float weights[kSampled + 1] = {};

    /// For `length` voxels that are divided into `edge` cells.
    LIMN_SHARED static Footprint of(int cell, int length, int edge) {
        Footprint print;
        const auto add = [&](std::int64_t voxel, float weight) {
            print.voxels[print.count] = static_cast<int>(voxel);
            print.weights[print.count++] = weight;
        };
        if (length <= edge) {
            const Between at =
                Between::of(cell, static_cast<float>(length) / static_cast<float>(edge), length);
            add(at.low, 1 - at.towardsHigh);
            if (at.towardsHigh > 0) add(at.high, at.towardsHigh);
        } else if (length <= kSampled * edge) {
            const int begin = cell * length, end = begin + length;  // in 1/edge of a voxel
            for (int voxel = begin / edge; voxel * edge < end; ++voxel) {
                const int overlap =
                    clamped((voxel + 1) * edge, begin, end) - clamped(voxel * edge, begin, end);
                add(voxel, static_cast<float>(overlap) / static_cast<float>(length));
            }
        } else {
            for (int i = 0; i < kSampled; ++i) {
                add(std::int64_t{2 * (cell * kSampled + i) + 1} * length /
                        (std::int64_t{2} * kSampled * edge),
                    1.0F / kSampled);
            }
        }
        return print;
    }
};

/// The levels of a box of voxels, on a cube of cells.
struct Resample {
    Voxels voxels;
    Box box;
    int edge = 0;
    DeviceSpan<float> cells;

    LIMN_SHARED Size3 extent() const { return {edge, edge, edge}; }

    LIMN_SHARED Footprint footprint(int axis, std::int64_t cell) const {
        return Footprint::of(static_cast<int>(cell), static_cast<int>(box.high[axis] - box.low[axis]), edge);
    }

    LIMN_SHARED void operator()(const Index3& at) const {
        const Footprint x = footprint(0, at.x), y = footprint(1, at.y), z = footprint(2, at.z);
        voxels.visit([&](const auto& stored) {
            float value = 0;
            for (int i = 0; i < x.count; ++i) {
                float column = 0;
                for (int k = 0; k < z.count; ++k) {
                    for (int j = 0; j < y.count; ++j) {
                        const Index3 voxel = box.low + Index3{x.voxels[i], y.voxels[j], z.voxels[k]};
                        column +=
                            z.weights[k] * y.weights[j] * voxels.scale(stored[voxels.size.offsetOf(voxel)]);
                    }
                }
                value += x.weights[i] * column;
            }
            cells[extent().offsetOf(at)] = value;
        });
    }
};

}  // namespace limn
