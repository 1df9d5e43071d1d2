#include "core/refine/search/settle.h"

#include <utility>

namespace limn {
namespace {

/// It ends at a look that leaves the mixture with this Dice to the one before, or after the most.
constexpr double kCalmDice = 0.9;
constexpr int kMostLooks = 5;

}  // namespace

Look settle(Framing& framing, const Look& start, std::vector<Look> looks, const Look* guess) {
    Look mixture = start;
    for (int count = 0; count < kMostLooks; ++count) {
        framing.absorb(framing.fenced(mixture));
        looks.push_back(framing.look(framing.fenced(mixture), guess));
        const Look before =
            std::exchange(mixture, Look::mixtureOf(looks, framing.strokes(), framing.searchingDoubt()));
        if (!framing.presses(mixture) && mixture.agreementWith(before) > kCalmDice) break;
    }
    if (framing.finalDoubt() == framing.searchingDoubt()) return mixture;
    return Look::mixtureOf(looks, framing.strokes(), framing.finalDoubt());
}

}  // namespace limn
