#include "core/refine/search/estimate.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/kernels/features.h"

namespace limn {
namespace {

struct Cut {
    float logit = 0;
    double dice = 0;
};

/// The threshold with the highest expected Dice, if each cell lies inside with the chance that its logit
/// gives.
Cut bestCut(std::span<const float> logits, float temperature) {
    constexpr int kBinsPerUnit = 16, kBins = 12 * kBinsPerUnit;
    const auto logitOf = [](double bin) {
        return Estimate::kHopeless + static_cast<float>(bin / kBinsPerUnit);
    };
    std::array<std::int32_t, kBins> counts{};
    for (const float logit : logits) {
        if (logit > Estimate::kHopeless)
            ++counts[std::min(static_cast<int>((logit - Estimate::kHopeless) * kBinsPerUnit), kBins - 1)];
    }
    const auto insideOf = [&](int bin) {
        return counts[bin] * (0.5 + 0.5 * sharedTanh(0.5F / temperature * logitOf(bin + 0.5)));
    };
    double expected = 1, cells = 0, inside = 0;
    for (int bin = 0; bin < kBins; ++bin) expected += insideOf(bin);
    Cut best;
    for (int bin = kBins - 1; bin >= 0; --bin) {
        cells += counts[bin];
        inside += insideOf(bin);
        if (const double dice = 2 * inside / (cells + expected); dice > best.dice)
            best = {logitOf(bin), dice};
    }
    return best;
}

}  // namespace

float halvedBy(double steps) {
    const double whole = std::floor(steps);
    return static_cast<float>(std::ldexp(1 - (steps - whole) / 2, -static_cast<int>(whole)));
}

Estimate Estimate::of(const CellGrid& grid, std::vector<float> logits,
                      std::span<const Scribble* const> strokes, float temperature) {
    constexpr float kBoldest = -2;
    const float cut = std::clamp(bestCut(logits, temperature).logit, kBoldest * temperature, 0.0F);
    CellShape shape(grid, logits, cut, strokes);
    const std::vector<std::uint8_t> kept = shape.mask(0);
    for (std::size_t cell = 0; cell < logits.size(); ++cell)
        logits[cell] = logits[cell] > cut && kept[cell] == 0 ? kHopeless + cut : logits[cell];
    const double confidence = bestCut(logits, temperature).dice;
    for (float& logit : logits) logit -= cut;
    return {grid, std::move(logits), std::move(shape), confidence, -cut};
}

Estimate Estimate::mixtureOf(std::span<const Estimate> estimates, std::span<const Scribble* const> strokes,
                             float temperature) {
    // An estimate counts half for each step of this size by which its confidence falls short.
    constexpr double kHalvingStep = 0.07;
    constexpr float kUnseen = -200, kLargestLogit = 8;
    const CellGrid& grid = estimates.back().grid;
    const double top = std::ranges::max_element(estimates, {}, &Estimate::confidence)->confidence;
    std::vector<float> sums(grid.size().count()), weights(sums.size());
    for (const Estimate& estimate : estimates) {
        const float weight = halvedBy((top - estimate.confidence) / kHalvingStep);
        const std::vector<float> logits = grid.sample(estimate.grid, estimate.logits, kUnseen);
        for (std::size_t cell = 0; cell < sums.size(); ++cell) {
            const float share = logits[cell] == kUnseen ? 0 : weight;
            sums[cell] += share * (clamped(logits[cell], -kLargestLogit, kLargestLogit) - estimate.shift);
            weights[cell] += share;
        }
    }
    std::ranges::transform(sums, weights, sums.begin(), std::divides());
    return of(grid, std::move(sums), strokes, temperature);
}

double Estimate::agreementWith(const Estimate& other) const {
    const std::vector<float> theirs = other.on(grid);
    std::int32_t both = 0;
    for (std::size_t cell = 0; cell < logits.size(); ++cell)
        both += std::min(logits[cell], theirs[cell]) > 0 ? 1 : 0;
    const double cellVoxels = static_cast<double>(grid.box.count()) / static_cast<double>(logits.size());
    return 2 * both * cellVoxels / std::max(shape.voxels() + other.shape.voxels(), 1.0);
}

std::vector<std::int8_t> beliefFrom(std::span<const float> logits) {
    std::vector<std::int8_t> belief(logits.size());
    std::ranges::transform(logits, belief.begin(), [](float logit) {
        return static_cast<std::int8_t>(toFixed(Features::kFullBelief * sharedTanh(0.5F * logit)));
    });
    return belief;
}

}  // namespace limn
