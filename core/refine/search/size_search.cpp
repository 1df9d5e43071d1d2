#include "core/refine/search/size_search.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace limn {
namespace {

/// The first cube's side in lengths of the strokes, and the factor from each to the next.
constexpr double kFirstCube = 1.8;
constexpr double kCubeGrowth = 1.9;
constexpr int kClickCubes = 6, kStrokeCubes = 3;
/// Two estimates with this Dice show the same structure.
constexpr double kSameStructure = 0.85;
/// A cube whose confidence is below this share of the best score is not worth fitting.
constexpr double kHopelessShare = 0.4;
/// How much it counts against a structure that it changes when its box is fitted.
constexpr double kSteadiness = 0.2;
/// How much each doubling of its volume does: a click that means an organ seldom lands in a lesion of it.
constexpr double kPerDoubling = 0.007;
/// Structures whose volumes differ by less are not offered as a choice.
constexpr double kLeastRatio = 1.5;

void keepDistinct(std::vector<SizeCandidate>& candidates) {
    std::ranges::stable_sort(candidates, std::greater(), &SizeCandidate::score);
    std::vector<SizeCandidate> distinct;
    for (SizeCandidate& candidate : candidates) {
        const bool known = std::ranges::any_of(distinct, [&](const SizeCandidate& other) {
            const double ratio = candidate.fitted.shape.voxels() / other.fitted.shape.voxels();
            return ratio < kLeastRatio && ratio > 1 / kLeastRatio;
        });
        if (!known && std::ssize(distinct) < Extents::kMost) distinct.push_back(std::move(candidate));
    }
    candidates = std::move(distinct);
}

}  // namespace

// A click's cubes may take in the whole study. They show no other stroke, so that drawing elsewhere neither
// changes what the click means nor makes its search run again. A stroke's cubes end at one that shows nothing
// new.
std::vector<SizeCandidate> searchSizes(Framing& framing) {
    const bool click = framing.fromClick();
    const auto estimateIn = [&](const Box& box) {
        return click ? framing.estimateAlone(box) : framing.estimate(box);
    };
    std::vector<SizeCandidate> candidates;
    double lengths = kFirstCube;
    Box last;
    for (int step = 0; step < (click ? kClickCubes : kStrokeCubes); ++step, lengths *= kCubeGrowth) {
        const Box cube = framing.cube(lengths);
        if (std::exchange(last, cube) == cube) break;
        Estimate rough = estimateIn(cube);
        if (!candidates.empty()) {
            SizeCandidate& best = candidates.front();
            const bool same = rough.agreementWith(best.fitted) > kSameStructure;
            if (same || rough.confidence < kHopelessShare * best.score) {
                if (same && rough.confidence > best.rough.confidence) best.rough = std::move(rough);
                if (!click) break;
                continue;
            }
        }
        Estimate fitted = estimateIn(click ? framing.fitted(rough) : framing.fenced(rough));
        const double score = framing.plausibilityOf(fitted) +
                             kSteadiness * (fitted.agreementWith(rough) - 1) -
                             (click ? kPerDoubling * std::ilogb(1 + fitted.shape.voxels()) : 0);
        candidates.push_back({std::move(rough), std::move(fitted), score});
        keepDistinct(candidates);
    }
    return candidates;
}

}  // namespace limn
