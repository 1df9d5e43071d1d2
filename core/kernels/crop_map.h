#pragma once

#include "core/kernels/device_span.h"
#include "core/volume/index.h"

namespace limn {

/// A place on a study's grid, in units of 2^-32 voxel. Integers round the same way on every device.
struct FixedPoint {
    static constexpr int kFractionBits = 32;
    static constexpr std::int64_t kOne = std::int64_t{1} << kFractionBits;

    Index3 units;

    LIMN_SHARED Index3 floor() const {
        return {units.x >> kFractionBits, units.y >> kFractionBits, units.z >> kFractionBits};
    }
    LIMN_SHARED Index3 nearest() const {
        return FixedPoint{units + Index3{kOne / 2, kOne / 2, kOne / 2}}.floor();
    }
    LIMN_SHARED bool isVoxelCentre() const { return ((units.x | units.y | units.z) & (kOne - 1)) == 0; }
    /// How far the point lies beyond floor(), from 0 to 1.
    LIMN_SHARED float fraction(int axis) const {
        return static_cast<float>(static_cast<std::uint32_t>(units[axis])) * 0x1p-32F;
    }
};

/// Where each voxel of a crop lies in the study. Both the origin and the steps are in FixedPoint's units.
struct CropMap {
    /// In voxels. Within these limits, at() cannot overflow.
    static constexpr std::int64_t kMaxEdge = 1 << 12, kMaxStep = 1 << 16, kMaxOrigin = 1 << 29;

    Index3 origin, stepX, stepY, stepZ;

    LIMN_SHARED FixedPoint at(const Index3& voxel) const {
        return {{origin.x + voxel.x * stepX.x + voxel.y * stepY.x + voxel.z * stepZ.x,
                 origin.y + voxel.x * stepX.y + voxel.y * stepY.y + voxel.z * stepZ.y,
                 origin.z + voxel.x * stepX.z + voxel.y * stepY.z + voxel.z * stepZ.z}};
    }

    constexpr bool operator==(const CropMap&) const = default;
};

/// With a weight of zero, a non-finite `to` does no harm.
LIMN_SHARED float blend(float from, float to, float weight) {
    return weight == 0 ? from : (1 - weight) * from + weight * to;
}

/// Interpolates read(voxel) linearly at a point whose nearest voxel lies in `box`. Reads only inside the box:
/// in its outer half voxel, the edge's value holds.
template <typename Read>
LIMN_SHARED float interpolateAt(const FixedPoint& point, const Box& box, const Read& read) {
    const Index3 base = point.floor();
    if (point.isVoxelCentre()) return read(base);
    const Index3 low{base.x < box.low.x ? box.low.x : base.x, base.y < box.low.y ? box.low.y : base.y,
                     base.z < box.low.z ? box.low.z : base.z};
    const Index3 high{base.x + 1 < box.high.x ? base.x + 1 : base.x,
                      base.y + 1 < box.high.y ? base.y + 1 : base.y,
                      base.z + 1 < box.high.z ? base.z + 1 : base.z};
    const float x = point.fraction(0), y = point.fraction(1), z = point.fraction(2);
    const float front = blend(blend(read({low.x, low.y, low.z}), read({high.x, low.y, low.z}), x),
                              blend(read({low.x, high.y, low.z}), read({high.x, high.y, low.z}), x), y);
    const float back = blend(blend(read({low.x, low.y, high.z}), read({high.x, low.y, high.z}), x),
                             blend(read({low.x, high.y, high.z}), read({high.x, high.y, high.z}), x), y);
    return blend(front, back, z);
}

}  // namespace limn
