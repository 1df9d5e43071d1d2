#pragma once

#include <random>

#include "core/crops/crop_stream.h"

namespace limn::test {

/// Seeded choices for property tests.
struct Dice {
    std::mt19937 engine;

    explicit Dice(unsigned seed) : engine(seed) {}
    std::int64_t between(std::int64_t least, std::int64_t greatest) {
        return std::uniform_int_distribution(least, greatest)(engine);
    }
    double real(double least, double greatest) {
        return std::uniform_real_distribution(least, greatest)(engine);
    }
    bool chance(double probability) { return real(0, 1) < probability; }
    /// One axis in five has one voxel.
    Size3 size(std::int64_t greatest) {
        const auto edge = [&] { return chance(0.2) ? 1 : between(2, greatest); };
        return {edge(), edge(), edge()};
    }
};

/// A request whose voxels are value(index) and label(index).
template <typename Value, typename LabelAt>
CropRequest requestOf(const Geometry& grid, const Value& value, const LabelAt& label) {
    std::vector<decltype(value(Index3{}))> values;
    std::vector<Label> labels;
    forEachVoxel(grid.box(), [&](const Index3& at) {
        values.push_back(value(at));
        labels.push_back(static_cast<Label>(label(at)));
    });
    return {std::make_shared<Image>(Image::copyOf(grid, std::span(values.cbegin(), values.cend()))),
            {grid.size(), labels},
            {}};
}

/// A crop that owns its voxels.
struct KeptCrop {
    CropPlacement placement;
    std::vector<float> image;
    std::vector<Label> labels;

    bool operator==(const KeptCrop&) const = default;
};

struct KeptRun {
    std::vector<KeptCrop> crops;
    RunReport report;
};

inline KeptRun keepCrops(Compute& compute, const CropRequest& request) {
    KeptRun run;
    run.report = streamCrops(compute, CropSampler(request), [&](const Crop& crop) {
        run.crops.push_back({crop.placement,
                             {crop.image.begin(), crop.image.end()},
                             {crop.labels.begin(), crop.labels.end()}});
    });
    return run;
}

}  // namespace limn::test
