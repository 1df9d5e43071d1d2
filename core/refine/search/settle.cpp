#include "core/refine/search/settle.h"

#include <utility>

namespace limn {
namespace {

/// It ends at an estimate that leaves the mixture with this Dice to the one before, or after the most.
constexpr double kCalmDice = 0.9;
constexpr int kMostEstimates = 5;

}  // namespace

Estimate settle(Framing& framing, const Estimate& start, std::vector<Estimate> estimates,
                const Estimate* guess) {
    Estimate mixture = start;
    for (int count = 0; count < kMostEstimates; ++count) {
        framing.absorb(framing.fenced(mixture));
        estimates.push_back(framing.estimate(framing.fenced(mixture), guess));
        const Estimate before = std::exchange(
            mixture, Estimate::mixtureOf(estimates, framing.strokes(), framing.searchTemperature()));
        if (!framing.presses(mixture) && mixture.agreementWith(before) > kCalmDice) break;
    }
    if (framing.finalTemperature() == framing.searchTemperature()) return mixture;
    return Estimate::mixtureOf(estimates, framing.strokes(), framing.finalTemperature());
}

}  // namespace limn
