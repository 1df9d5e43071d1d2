#include "core/volume/value_sample.h"

#include <algorithm>
#include <cmath>
#include <random>

namespace limn {

std::vector<double> finiteSamples(const Image& image) {
    constexpr std::int64_t kSamples = 30'000;
    std::vector<double> values;
    image.sample().visit([&](auto voxels) {
        std::mt19937_64 random;  // a regular stride could fall in step with the rows
        const bool all = std::ssize(voxels) <= kSamples;
        for (std::int64_t i = 0; i < std::min<std::int64_t>(kSamples, std::ssize(voxels)); ++i) {
            const double value = image.rescale()(voxels[all ? i : random() % voxels.size()]);
            if (std::isfinite(value)) values.push_back(value);
        }
    });
    return values;
}

bool lookLikeHounsfield(std::span<const double> values) {
    const auto shareWithin = [&](double low, double high) {
        const auto count = std::ranges::count_if(values, [&](double v) { return v >= low && v <= high; });
        return static_cast<double>(count) / std::max(1.0, static_cast<double>(values.size()));
    };
    const bool hasAirAndTissue = shareWithin(-1100, -700) > 0.01 && shareWithin(-150, 150) > 0.04;
    const bool hasGapBetween = shareWithin(-600, -300) < shareWithin(-150, 150) / 2;
    return hasAirAndTissue && hasGapBetween;
}

}  // namespace limn
