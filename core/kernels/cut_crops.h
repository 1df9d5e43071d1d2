#pragma once

#include <algorithm>

#include "core/kernels/crop_map.h"
#include "core/volume/label.h"

namespace limn {

/// Cuts crops of one size out of a box of the study; whatever falls outside the box is padding.
/// An item is one output voxel. The crops' voxels are numbered on from one crop to the next, and the output
/// holds those from `first` on, which must end within kMaxVoxels.
struct CutCrops {
    /// Lets items be taken apart with 32-bit divisions, which cost a GPU a fraction of 64-bit ones.
    static constexpr std::int64_t kMaxVoxels = std::int64_t{1} << 31;

    Box source;
    DeviceSpan<const float> sourceImage;
    DeviceSpan<const Label> sourceLabels;
    DeviceSpan<const CropMap> maps;
    Size3 size;
    std::int64_t first = 0;
    float padValue = 0;
    DeviceSpan<float> image;
    DeviceSpan<Label> labels;

    LIMN_SHARED std::int64_t count() const { return image.size; }

    LIMN_SHARED void operator()(std::int64_t item) const {
        const Place place = placeOf(item);
        sample(maps[place.crop].at(place.voxel), item);
    }

    /// Works by rows, and copies those that are rows of the study.
    void run(std::int64_t begin, std::int64_t end) const {
        while (begin < end) {
            const Place place = placeOf(begin);
            const CropMap map = maps[place.crop];
            const std::int64_t length = std::min(size.x - place.voxel.x, end - begin);
            FixedPoint point = map.at(place.voxel);
            if (point.isVoxelCentre() && map.stepX == Index3{FixedPoint::kOne, 0, 0}) {
                copyRow(point.floor(), begin, length);
            } else {
                for (std::int64_t item = begin; item < begin + length; ++item) {
                    sample(point, item);
                    point.units = point.units + map.stepX;
                }
            }
            begin += length;
        }
    }

private:
    struct Place {
        std::int64_t crop;
        Index3 voxel;
    };

    struct ReadSource {
        const Box& box;
        const DeviceSpan<const float>& values;

        LIMN_SHARED float operator()(const Index3& voxel) const { return values[box.offsetOf(voxel)]; }
    };

    LIMN_SHARED Place placeOf(std::int64_t item) const {
        const auto width = static_cast<std::uint32_t>(size.x), height = static_cast<std::uint32_t>(size.y),
                   depth = static_cast<std::uint32_t>(size.z);
        const auto voxel = static_cast<std::uint32_t>(first + item);
        const std::uint32_t row = voxel / width, slice = row / height;
        return {slice / depth, {voxel % width, row % height, slice % depth}};
    }

    LIMN_SHARED void sample(const FixedPoint& point, std::int64_t item) const {
        const Index3 nearest = point.nearest();
        if (source.contains(nearest)) {
            const Label label = sourceLabels[source.offsetOf(nearest)];
            image[item] = interpolateAt(point, source, ReadSource{source, sourceImage});
            labels[item] = label;
        } else {
            image[item] = padValue;
            labels[item] = kNoLabel;
        }
    }

    void copyRow(const Index3& start, std::int64_t item, std::int64_t length) const {
        const Box inside = Box{start, start + Index3{length, 1, 1}}.intersected(source);
        const std::int64_t copied = inside.count();
        if (copied < length) {
            std::fill_n(image.range(item, length), length, padValue);
            std::fill_n(labels.range(item, length), length, kNoLabel);
        }
        if (copied == 0) return;
        const std::int64_t from = source.offsetOf(inside.low), to = item + inside.low.x - start.x;
        std::copy_n(sourceImage.range(from, copied), copied, image.range(to, copied));
        std::copy_n(sourceLabels.range(from, copied), copied, labels.range(to, copied));
    }
};

}  // namespace limn
