#include <algorithm>

#include "core/refine/search/cell_shape.h"
#include "core/refine/search/search.h"

// The network sees the labels round one stroke, and says what they should be. Of its changes, only those in
// the stroke's direction and connected to it are kept.

namespace limn {
namespace {

constexpr int kMostPasses = 3;
constexpr int kViews = 2;
constexpr double kRepairGrowth = 0.4;
/// In voxels: a click's box is that of a stroke this long.
constexpr double kClickLength = 36;
/// A change spreads through cells with at least this logit, and has a say this many cells beyond them.
constexpr float kLeastLogit = 0.5F;
constexpr int kRim = 2;
/// The network is too sure of its repairs on real images, so its logits count for this much against the CRF.
constexpr float kTrust = 0.3F;

}  // namespace

Finding findRepair(const SearchInput& input, const Scribble& stroke) {
    const bool removes = stroke.value == kBackgroundStroke;
    const bool isSketch = input.pace == Pace::Sketch;
    const float direction = removes ? -1 : 1;
    Finding found{.strokes = {&stroke}};
    LabelLogits& labelLogits = found.labelLogits.emplace_back();
    labelLogits.label = labelOfStroke(stroke.value);
    labelLogits.subject = removes ? *stroke.contradicted.begin() : stroke.value;
    labelLogits.takesFrom.assign(stroke.contradicted.begin(), stroke.contradicted.end());
    if (!removes && !stroke.contradicted.contains(kNoLabel)) labelLogits.takesFrom.push_back(kNoLabel);

    const Box limit = input.limitAround(stroke.box);
    const bool click = input.isClick(stroke);
    const double length =
        std::max(input.lengthOf(stroke.box), click ? kClickLength * std::ranges::min(input.spacing) : 0);
    Box box = input.padded(stroke.box, length, 1).intersected(limit);
    for (int count = 1;; ++count) {
        const CellGrid grid{box, input.network.edge()};
        NetworkInput scene = input.sceneOf(box, labelLogits.subject);
        if (click) grid.emphasise(scene.marks, stroke, labelLogits.subject);
        scene.belief = grid.sample(input.labels, labelLogits.subject);
        scene.beliefIsPrior = true;
        labelLogits.intensities = input.network.show(scene);
        std::vector<float> logits = input.network.logits(0, isSketch ? 1 : kViews), change(logits.size());
        for (std::size_t cell = 0; cell < logits.size(); ++cell) {
            logits[cell] *= direction;
            change[cell] = direction * static_cast<float>(scene.belief[cell]) < 0 ? logits[cell] : -1;
        }
        const CellShape shape(grid, change, kLeastLogit, found.strokes);
        const Box grown = shape.pushedOut(box, kRepairGrowth).intersected(limit);
        if (grown == box || count == kMostPasses || isSketch) {
            for (float& ratio : labelLogits.intensities.logLikelihoodRatio) ratio *= direction;
            for (float& logit : logits) logit *= kTrust;
            labelLogits.patches.push_back(patchOf(grid, logits, shape.mask(kRim), box));
            found.examined = box;
            return found;
        }
        box = grown;
    }
}

}  // namespace limn
