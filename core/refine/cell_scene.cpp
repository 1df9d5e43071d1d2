#include "core/refine/cell_scene.h"

#include <algorithm>
#include <numeric>

#include "core/base/parallel.h"
#include "core/refine/blur.h"
#include "core/refine/network.h"

// resources/network computes the same statistics for training: change both together.

namespace limn {
namespace {

constexpr std::int64_t kSamples = 1024;
constexpr std::uint8_t kOwn = 1, kOther = 2;

/// Smoothed values at evenly spread cells of one side. If it has no cell, all but `excluded` stand in.
std::vector<float> sampleSide(const CellScene& scene, const std::vector<std::uint8_t>& sides,
                              std::uint8_t side, std::uint8_t excluded) {
    const Size3 size = scene.grid.size();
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
            counts[row] =
                member[kOwn] * own + member[kOther] * other + member[0] * (scene.grid.edge - own - other);
            total += counts[row];
        }
    }
    std::vector<float> samples;
    std::int64_t row = 0, before = 0;
    for (std::int64_t i = 0; i < kSamples; ++i) {
        const std::int64_t rank = (2 * i + 1) * total / (2 * kSamples);
        while (before + counts[row] <= rank) before += counts[row++];
        std::int64_t x = 0;
        for (std::int64_t seen = before; (seen += member[sides[row * size.x + x]]) <= rank;) ++x;
        samples.push_back(smoothedAt(scene.image, size, {x, row % size.y, row / size.y}));
    }
    return samples;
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

std::vector<float> closenessOf(const std::vector<std::int8_t>& marks, std::int64_t edge, double sigma) {
    std::array<std::vector<float>, 2> sides;
    parallelEach(2, [&](std::int64_t side) {
        std::vector<float>& near = sides[side];
        near.resize(marks.size());
        std::ranges::transform(marks, near.begin(), [mark = side == 0 ? 1 : -1](std::int8_t held) {
            return held == mark ? 8.0F : 0.0F;
        });
        blurCubes(near, edge, sigma);
        for (float& value : near) value = sharedTanh(value);
    });
    std::ranges::transform(sides[0], sides[1], sides[0].begin(), std::minus());
    return std::move(sides[0]);
}

}  // namespace

IntensityModel CellScene::modelFor(std::span<const float> believed) const {
    std::vector<std::uint8_t> sides(marks.size());
    const std::int8_t* marked = marks.data();
    std::uint8_t* side = sides.data();
    for (std::size_t cell = 0, count = believed.size(); cell < count; ++cell) {
        side[cell] = (believed[cell] > 0.5F ? kOwn : 0) | (believed[cell] < -0.5F ? kOther : 0);
    }
    for (std::size_t cell = 0, count = sides.size(); cell < count; ++cell) {
        side[cell] = marked[cell] == 0 ? side[cell] : (marked[cell] > 0 ? kOwn : kOther);
    }
    const std::vector<float> own = sampleSide(*this, sides, kOwn, UINT8_MAX),
                             other = sampleSide(*this, sides, kOther, kOwn);

    std::vector<float> scattered;
    for (std::size_t cell = 0; cell < image.size(); cell += 61) scattered.push_back(image[cell]);
    const std::size_t count = scattered.size();
    const double span = ranked(scattered, count - (count + 49) / 50) - ranked(scattered, count / 50);
    const float median = ranked(own, kSamples / 2 - 1);
    const double spread = std::max(
        {1.48 * medianDistance(own, median), 0.6 * deviation(own), 0.08 * medianDistance(other, median),
         0.003 * span + 1e-6 * deviation(scattered), 1e-6 * std::abs(median), 1e-30});

    IntensityModel model{{median, static_cast<float>(0.5 / spread)},
                         static_cast<float>(3 / (span + 4 * spread))};
    const auto inside = density(own, model.contrast), outside = density(other, model.contrast);
    for (int bin = 0; bin < Contrast::kBins; ++bin)
        model.logLikelihoodRatio[bin] = std::log(inside[bin] / outside[bin]);
    return model;
}

void CellScene::summarise() {
    intensities = modelFor(belief);

    constexpr std::int64_t kPooling = Features::kPooling;
    constexpr float kShare = 1.0F / (kPooling * kPooling * kPooling);
    const std::int64_t edge = grid.edge / kPooling;
    const Size3 pooled{edge, edge, edge};
    wideFields.assign(3 * pooled.count(), 0);
    for (std::int64_t cell = 0; cell < std::ssize(marks); ++cell) {
        if (marks[cell] == 0) continue;
        const Index3 at = grid.size().indexAt(cell);
        const std::int64_t pool = pooled.offsetOf({at.x / kPooling, at.y / kPooling, at.z / kPooling});
        wideFields[marks[cell] > 0 ? pool : pooled.count() + pool] += kShare;
        if (marks[cell] > 0)
            wideFields[2 * pooled.count() + pool] += kShare * intensities.contrast.of(image[cell]);
    }
    const double scale = static_cast<double>(grid.edge) / Network::kTrainedEdge;
    blurCubes(wideFields, edge, 1.7 * scale);
    if (belief.empty()) closeness = closenessOf(marks, grid.edge, 2 * scale);
}

}  // namespace limn
