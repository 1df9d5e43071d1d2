#pragma once

#include <cstddef>
#include <type_traits>

#include "core/kernels/arithmetic.h"
#include "core/volume/scalar_type.h"

// Reading a study's voxels as levels: intensities that are free of the image's unit and offset.

namespace limn {

/// From a stored value to a level, which is about 0 for a usual voxel and about 1 for a usual difference.
/// Floats could neither hold the study's own values nor tell them apart, if those are large enough.
struct LevelScale {
    /// A voxel beyond this holds a fill value, and no measurement.
    static constexpr float kLargest = 1e12F;

    /// A power of two, so that it rounds nothing, and the level that a stored 0 would lack.
    double factor = 1, offset = 0;
    /// The level of a voxel that is not finite, or holds a fill value.
    float missing = 0;

    template <typename Stored>
    LIMN_SHARED float operator()(Stored stored) const {
        using Exact =
            std::conditional_t<(sizeof(Stored) <= 2 || std::is_same_v<Stored, float>), float, double>;
        const Exact level =
            static_cast<Exact>(stored) * static_cast<Exact>(factor) - static_cast<Exact>(offset);
        if constexpr (std::is_integral_v<Stored>) {
            return static_cast<float>(level);
        } else {
            return static_cast<float>(level < kLargest && level > -kLargest ? level : missing);
        }
    }
};

/// A study's stored voxels, in a device's memory.
struct Voxels {
    DeviceSpan<const std::byte> bytes;
    ScalarType type = ScalarType::Float32;
    Size3 size;
    LevelScale scale;

    /// Calls visit(DeviceSpan<const Stored>).
    template <typename Visit>
    LIMN_SHARED void visit(const Visit& visit) const {
        visitScalarType(type, [&](auto stored) { visit(bytes.as<const decltype(stored)>()); });
    }

    /// The levels of `count` voxels along x.
    LIMN_SHARED void read(const Index3& first, std::int64_t count, float* levels) const {
        visit([&](const auto& stored) {
            const auto* row = stored.range(size.offsetOf(first), count);
            const LevelScale own = scale;  // which the writes cannot then change
            for (std::int64_t x = 0; x < count; ++x) levels[x] = own(row[x]);
        });
    }
};

/// The levels of a box.
struct ReadLevels {
    Voxels voxels;
    Box box;
    DeviceSpan<float> levels;

    LIMN_SHARED Size3 extent() const { return box.size(); }

    LIMN_SHARED void operator()(const Index3& at) const {
        voxels.read(box.low + at, 1, &levels[extent().offsetOf(at)]);
    }
    LIMN_SHARED void row(std::int64_t y, std::int64_t z) const {
        voxels.read(box.low + Index3{0, y, z}, extent().x,
                    levels.range(extent().offsetOf({0, y, z}), extent().x));
    }
};

}  // namespace limn
