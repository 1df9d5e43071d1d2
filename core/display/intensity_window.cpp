#include "core/display/intensity_window.h"

#include <algorithm>
#include <vector>

#include "core/volume/value_sample.h"

namespace limn {
namespace {

double quantile(std::vector<double>& values, double share) {
    const auto at = values.begin() + std::llround(share * static_cast<double>(values.size() - 1));
    std::ranges::nth_element(values, at);
    return *at;
}

IntensityWindow windowOver(std::vector<double> values, double leftOut = 0.002) {
    if (values.empty()) return {};
    for (const double tail : {leftOut, 0.0}) {
        const double low = quantile(values, tail), high = quantile(values, 1 - tail);
        if (high > low && std::isfinite(high - low)) return {low / 2 + high / 2, high - low};
    }
    return {values.front(), std::max(1.0, std::abs(values.front()))};
}

}  // namespace

IntensityWindow automaticWindow(const Image& image) {
    return windowOver(finiteSamples(image));
}

Histogram Histogram::of(const Image& image) {
    const std::vector<double> values = finiteSamples(image);
    Histogram histogram{windowOver(values, 0.0001)};
    for (const double value : values) {
        const double share = (value - histogram.range.low()) / histogram.range.width;
        ++histogram.counts.at(static_cast<int>(std::clamp(share * kBins, 0.0, kBins - 1.0)));
    }
    return histogram;
}

IntensityWindow initialWindow(const Image& image) {
    std::vector<double> values = finiteSamples(image);
    return lookLikeHounsfield(values) ? kCtPresets.front().window : windowOver(std::move(values));
}

}  // namespace limn
