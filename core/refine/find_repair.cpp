#include <algorithm>
#include <array>

#include "core/refine/cell_shape.h"
#include "core/refine/search.h"

// The network sees the labels round one stroke, and says what they should be. Of its changes, only those in
// the stroke's direction and connected to it are kept.

namespace limn {
namespace {

constexpr int kMostPasses = 3;
constexpr int kViews = 2;
constexpr double kGrowth = 0.4;
/// A change spreads through cells with at least this logit, and has a say this many cells beyond them.
constexpr float kLeastLogit = 0.5F;
constexpr int kRim = 2;

}  // namespace

Finding findRepair(const SearchInput& input, const Scribble& stroke) {
    const bool removes = stroke.value == kBackgroundStroke;
    const float direction = removes ? -1 : 1;
    Finding found{.strokes = {&stroke}};
    Evidence& evidence = found.evidence;
    evidence.label = labelOfStroke(stroke.value);
    evidence.subject = removes ? *stroke.contradicted.begin() : stroke.value;
    evidence.takesFrom.assign(stroke.contradicted.begin(), stroke.contradicted.end());
    if (!removes && !stroke.contradicted.contains(kNoLabel)) evidence.takesFrom.push_back(kNoLabel);

    const Box limit = input.limitAround(stroke.box);
    Box box = input.padded(stroke.box, input.lengthOf(stroke.box), 1).intersected(limit);
    for (int count = 1;; ++count) {
        CellScene scene = input.sceneOf(box, evidence.subject);
        scene.belief = scene.grid.sample(input.labels, evidence.subject);
        scene.beliefIsPrior = true;
        scene.summarise();
        std::vector<float> logits = input.network.logits(scene, Member::Broad, kViews), change(logits.size());
        for (std::size_t cell = 0; cell < logits.size(); ++cell) {
            logits[cell] *= direction;
            change[cell] = direction * scene.belief[cell] < 0 ? logits[cell] : -1;
        }
        const CellShape shape(scene.grid, change, kLeastLogit, found.strokes);
        const Box grown = shape.pushedOut(box, kGrowth).intersected(limit);
        if (grown == box || count == kMostPasses) {
            evidence.intensities = scene.intensities;
            for (float& ratio : evidence.intensities.logLikelihoodRatio) ratio *= direction;
            evidence.patches.push_back(Patch::of(scene.grid, logits, shape.mask(kRim), box));
            found.examined = box;
            return found;
        }
        box = grown;
    }
}

}  // namespace limn
