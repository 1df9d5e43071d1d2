#include "core/refine/network/intensity_model.h"

#include <algorithm>
#include <numeric>

#include "core/base/checked.h"

#include "core/compute/blur.h"

namespace limn {
namespace {

constexpr std::int64_t kSamples = kSamplesPerSide, kScatterStep = 61;
constexpr std::uint8_t kOwn = 1, kOther = 2;

/// Adds evenly spread cells of one side. If it has none, all but `excluded` stand in.
void sampleSide(int edge, const std::vector<std::uint8_t>& sides, std::uint8_t side, std::uint8_t excluded,
                std::vector<std::int32_t>& sampled) {
    const Size3 size{edge, edge, edge};
    std::vector<std::int32_t> counts(size.y * size.z);
    std::array<bool, 3> member{};
    std::int64_t total = 0;
    for (int attempt = 0; total == 0; ++attempt) {
        for (std::uint8_t value = 0; value <= kOther; ++value) {
            member[value] = attempt == 0 ? value == side : (attempt > 1 || value != excluded);
        }
        for (std::int64_t row = 0; row < std::ssize(counts); ++row) {
            const std::uint8_t* cells = &sides[row * size.x];
            std::uint8_t own = 0, other = 0;  // a row has at most 128 cells
            for (std::int64_t x = 0; x < size.x; ++x) {
                own += cells[x] & kOwn;
                other += cells[x] >> 1;
            }
            counts[row] = member[kOwn] * own + member[kOther] * other + member[0] * (edge - own - other);
            total += counts[row];
        }
    }
    std::int64_t row = 0, before = 0;
    for (std::int64_t i = 0; i < kSamples; ++i) {
        const std::int64_t rank = (2 * i + 1) * total / (2 * kSamples);
        while (before + counts[row] <= rank) before += counts[row++];
        std::int64_t x = 0;
        for (std::int64_t seen = before; (seen += member[sides[row * size.x + x]]) <= rank;) ++x;
        sampled.push_back(static_cast<std::int32_t>(row * size.x + x));
    }
}

float ranked(std::vector<float> values, std::size_t rank) {
    std::ranges::nth_element(values, values.begin() + static_cast<std::ptrdiff_t>(rank));
    return values[rank];
}

float medianDistance(std::vector<float> values, float centre) {
    for (float& value : values) value = std::abs(value - centre);
    return ranked(std::move(values), kSamples / 2 - 1);
}

double deviation(const std::vector<float>& values) {
    const auto count = static_cast<double>(values.size());
    const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
    double squares = 0;
    for (const float value : values) squares += (value - mean) * (value - mean);
    return std::sqrt(squares / (count - 1));
}

std::array<float, Contrast::kBins> density(const std::vector<float>& samples, const Contrast& contrast) {
    static const std::vector<float> kSpread = gaussian(Contrast::kBins, 0.13 * (Contrast::kBins - 1) / 8);
    std::array<float, Contrast::kBins> counts{}, smooth{};
    for (const float sample : samples) ++counts[contrast.binOf(sample)];
    for (int from = 0; from < Contrast::kBins; ++from) {
        for (int to = 0; to < Contrast::kBins; ++to)
            smooth[to] += counts[from] * kSpread[std::abs(to - from)];
    }
    const float total = std::accumulate(smooth.begin(), smooth.end(), 0.0F);
    for (float& share : smooth) share = share / total + 0.05F / Contrast::kBins;
    return smooth;
}

}  // namespace

std::int64_t sampleSize(int edge) {
    return 2 * kSamples + divideRoundingUp(Size3{edge, edge, edge}.count(), kScatterStep);
}

std::vector<std::int32_t> sampledCells(int edge, std::span<const std::int8_t> marks,
                                       std::span<const std::int8_t> belief) {
    constexpr auto kSure = static_cast<std::int8_t>(Features::kFullBelief / 2);
    std::vector<std::uint8_t> sides(marks.size());
    std::ranges::transform(
        marks, belief, sides.begin(), [](std::int8_t mark, std::int8_t believed) -> std::uint8_t {
            const std::uint8_t side = (believed > kSure ? kOwn : 0) | (believed < -kSure ? kOther : 0);
            return mark == 0 ? side : (mark > 0 ? kOwn : kOther);
        });
    std::vector<std::int32_t> cells;
    sampleSide(edge, sides, kOwn, UINT8_MAX, cells);
    sampleSide(edge, sides, kOther, kOwn, cells);
    for (std::int32_t cell = 0; cell < std::ssize(marks); cell += kScatterStep) cells.push_back(cell);
    return cells;
}

IntensityModel modelOf(std::span<const float> samples) {
    const auto others = samples.begin() + kSamples, rest = others + kSamples;
    const std::vector<float> own(samples.begin(), others), other(others, rest),
        scattered(rest, samples.end());
    const std::size_t count = scattered.size();
    const double span = ranked(scattered, count - (count + 49) / 50) - ranked(scattered, count / 50);
    const float median = ranked(own, kSamples / 2 - 1);
    const double spread = std::max(
        {1.48 * medianDistance(own, median), 0.6 * deviation(own), 0.08 * medianDistance(other, median),
         0.003 * span + 1e-6 * deviation(scattered), 1e-6 * std::abs(median), 1e-20});

    IntensityModel model{{median, static_cast<float>(0.5 / spread)},
                         static_cast<float>(3 / (span + 4 * spread))};
    const auto inside = density(own, model.contrast), outside = density(other, model.contrast);
    for (int bin = 0; bin < Contrast::kBins; ++bin)
        model.logLikelihoodRatio[bin] = std::log(inside[bin] / outside[bin]);
    return model;
}

}  // namespace limn
