#include "core/edit/typical_voxel.h"

#include <algorithm>

namespace limn {
namespace {

/// The first and the last are for values beyond nearly all of those in the shape.
constexpr int kTissueBins = 18;
using TissueShares = std::array<double, kTissueBins>;

std::vector<float> meansWithNeighbours(const Box& box, std::span<const float> values) {
    std::vector<float> means(values.size());
    forEachVoxel(box, [&](const Index3& at) {
        double sum = 0, count = 0;
        forEachVoxel(Box::ofVoxel(at).grown({1, 1, 1}).intersected(box), [&](const Index3& near) {
            const float value = values[box.offsetOf(near)];
            sum += std::isfinite(value) ? value : 0;
            count += std::isfinite(value) ? 1 : 0;
        });
        means[box.offsetOf(at)] = count > 0 ? static_cast<float>(sum / count) : 0;
    });
    return means;
}

std::vector<std::uint8_t> tissueBinsOf(const Shape& shape, std::span<const float> values) {
    const std::vector<float> means = meansWithNeighbours(shape.box, values);
    std::vector<float> inner;
    for (std::size_t i = 0; i < means.size(); ++i) {
        if (shape.inside[i] != 0) inner.push_back(means[i]);
    }
    std::ranges::sort(inner);
    const std::size_t rare = inner.size() / 50;
    const double low = inner[rare], range = std::max(inner[inner.size() - 1 - rare] - low, 1e-30);
    std::vector<std::uint8_t> bins(means.size());
    std::ranges::transform(means, bins.begin(), [&](float mean) {
        return static_cast<std::uint8_t>(
            std::clamp(1 + (mean - low) / range * (kTissueBins - 2), 0.0, kTissueBins - 1.0));
    });
    return bins;
}

/// By how much each bin is more common in the shape, weighed by depth, than about it. Neighbouring bins
/// blend.
TissueShares excessWithin(const Shape& shape, std::span<const std::uint8_t> bins,
                          std::span<const float> values, std::span<const float> depths) {
    TissueShares within{}, about{}, excess{};
    double allWithin = 0, allAbout = 0;
    for (std::size_t i = 0; i < bins.size(); ++i) {
        within[bins[i]] += depths[i];
        allWithin += depths[i];
        if (shape.inside[i] != 0 || std::isnan(values[i])) continue;
        ++about[bins[i]];
        ++allAbout;
    }
    for (int bin = 0; bin < kTissueBins; ++bin) {
        const double more = within[bin] / allWithin - about[bin] / std::max(allAbout, 1.0);
        for (int near = std::max(bin - 1, 0); near <= std::min(bin + 1, kTissueBins - 1); ++near)
            excess[near] += near == bin ? 2 * more : more;
    }
    return excess;
}

}  // namespace

std::int64_t typicalVoxel(const Shape& shape, std::span<const float> values, std::span<const float> depths,
                          const Spacing& spacing) {
    const std::vector<std::uint8_t> bins = tissueBinsOf(shape, values);
    const TissueShares excess = excessWithin(shape, bins, values, depths);
    // The tissue is the peak, down to this share of its height.
    constexpr double kFoot = 0.3;
    auto first = std::ranges::max_element(excess) - excess.begin(), last = first;
    const double least = kFoot * excess[first];
    while (first > 0 && excess[first - 1] > least) --first;
    while (last + 1 < kTissueBins && excess[last + 1] > least) ++last;

    std::vector<std::uint8_t> tissue(bins.size());
    for (std::size_t i = 0; i < bins.size(); ++i)
        tissue[i] = shape.inside[i] != 0 && bins[i] >= first && bins[i] <= last ? 1 : 0;
    const std::vector<float> inTissue = squaredDistances(tissue, 0, shape.box.size(), spacing, {});
    const auto merit = [&](std::int64_t i) {
        return std::pair(std::sqrt(double{inTissue[i]}) * depths[i], depths[i]);
    };
    std::int64_t best = 0;
    for (std::int64_t i = 1; i < std::ssize(depths); ++i) best = merit(i) > merit(best) ? i : best;
    return best;
}

}  // namespace limn
