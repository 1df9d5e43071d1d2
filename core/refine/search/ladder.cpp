#include "core/refine/search/ladder.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace limn {
namespace {

/// The first cube's side in lengths of the strokes, and the factor from each to the next.
constexpr double kFirstRung = 1.8;
constexpr double kRungStep = 1.9;
constexpr int kClickRungs = 6, kStrokeRungs = 3;
/// Two looks with this Dice show the same structure.
constexpr double kSameStructure = 0.85;
/// A cube whose confidence is below this share of the best score is not worth fitting.
constexpr double kHopelessShare = 0.4;
/// How much it counts against a structure that it changes when its box is fitted.
constexpr double kSteadiness = 0.2;
/// How much each doubling of its volume does: a click that means an organ seldom lands in a lesion of it.
constexpr double kPerDoubling = 0.007;
/// Structures whose volumes differ by less are not offered as a choice.
constexpr double kLeastRatio = 1.5;

void keepDistinct(std::vector<Rung>& rungs) {
    std::ranges::stable_sort(rungs, std::greater(), &Rung::score);
    std::vector<Rung> distinct;
    for (Rung& rung : rungs) {
        const bool known = std::ranges::any_of(distinct, [&](const Rung& other) {
            const double ratio = rung.fitted.shape.voxels() / other.fitted.shape.voxels();
            return ratio < kLeastRatio && ratio > 1 / kLeastRatio;
        });
        if (!known && std::ssize(distinct) < Extents::kMost) distinct.push_back(std::move(rung));
    }
    rungs = std::move(distinct);
}

}  // namespace

// A click's cubes may take in the whole study. They show no other stroke, so that drawing elsewhere neither
// changes what the click means nor makes its search run again. A stroke's cubes end at one that shows nothing
// new.
std::vector<Rung> climbLadder(Framing& framing) {
    const bool click = framing.fromClick();
    const auto lookAt = [&](const Box& box) { return click ? framing.lookAlone(box) : framing.look(box); };
    std::vector<Rung> rungs;
    double lengths = kFirstRung;
    Box last;
    for (int rung = 0; rung < (click ? kClickRungs : kStrokeRungs); ++rung, lengths *= kRungStep) {
        const Box cube = framing.cube(lengths);
        if (std::exchange(last, cube) == cube) break;
        Look rough = lookAt(cube);
        if (!rungs.empty()) {
            Rung& best = rungs.front();
            const bool same = rough.agreementWith(best.fitted) > kSameStructure;
            if (same || rough.confidence < kHopelessShare * best.score) {
                if (same && rough.confidence > best.rough.confidence) best.rough = std::move(rough);
                if (!click) break;
                continue;
            }
        }
        Look fitted = lookAt(click ? framing.fitted(rough) : framing.fenced(rough));
        const double score = framing.plausibilityOf(fitted) +
                             kSteadiness * (fitted.agreementWith(rough) - 1) -
                             (click ? kPerDoubling * std::ilogb(1 + fitted.shape.voxels()) : 0);
        rungs.push_back({std::move(rough), std::move(fitted), score});
        keepDistinct(rungs);
    }
    return rungs;
}

}  // namespace limn
