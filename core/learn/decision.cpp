#include "core/learn/decision.h"

#include <algorithm>

#include "core/base/parallel.h"
#include "core/base/progress.h"

namespace limn {
namespace {

/// Less is written as none, which keeps most bricks empty.
constexpr Label kLeastUncertainty = 4;

LabelVolume decideLayer(const Chances& source, const std::vector<Label>& ids, LabelVolume& uncertainty,
                        const std::stop_token& stop) {
    LabelVolume decided(source.size);
    parallelEach(decided.brickCount(), [&](std::int64_t brick) {
        throwIfStopped(stop);
        const Box box = decided.brickBox(brick);
        std::vector<Label> here = ids;
        std::erase_if(here, [&](Label id) { return !source.reachOf(id).overlaps(box); });
        if (here.empty()) return;
        std::vector<float> best(box.count()), second(box.count()), rest(box.count(), 1);
        std::vector<Label> winners(box.count()), unsure = uncertainty.read(box);
        const auto offer = [&](Label id, const std::vector<float>& chances) {
            for (std::size_t i = 0; i < best.size(); ++i) {
                winners[i] = chances[i] > best[i] ? id : winners[i];
                second[i] = std::max(second[i], std::min(best[i], chances[i]));
                best[i] = std::max(best[i], chances[i]);
            }
        };
        for (const Label id : here) {
            const Field chances = source.within(id, box);
            offer(id, chances.values);
            std::ranges::transform(rest, chances.values, rest.begin(), std::minus());
        }
        offer(kNoLabel, rest);
        for (std::size_t i = 0; i < best.size(); ++i) {
            const auto level = static_cast<Label>(std::min(255.0F, 512 * second[i] / (best[i] + second[i])));
            unsure[i] = std::max(unsure[i], level < kLeastUncertainty ? Label{0} : level);
        }
        decided.writeBrick(brick, box, box, winners);
        uncertainty.writeBrick(brick, box, box, unsure);
    });
    return decided;
}

}  // namespace

Decision Decision::from(const Chances& chances, const std::stop_token& stop) {
    Decision decision{LabelLayers(chances.size), LabelVolume(chances.size)};
    for (const auto& [layer, ids] : chances.layers)
        decision.labels.set(layer, decideLayer(chances, ids, decision.uncertainty, stop));
    return decision;
}

}  // namespace limn
