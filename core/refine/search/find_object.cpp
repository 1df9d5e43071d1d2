#include <algorithm>
#include <functional>

#include "core/refine/search/corrections.h"
#include "core/refine/search/detail.h"

namespace limn {
namespace {

/// The object, on the view that one of its strokes came first and the rest correct what that gave.
struct Hypothesis {
    Hypothesis(Framing given, const WarmStart& warmStart)
        : framing(std::move(given)), first(Answer::first(framing, warmStart.answers)) {}

    Framing framing;
    std::shared_ptr<const Answer> first;
};

/// What one estimate with all of a hypothesis's corrections shows.
struct Trial {
    Trial(const Hypothesis& hypothesis, const Box& also)
        : framing(hypothesis.framing),
          estimate(estimateWithAll(hypothesis.first->estimate, also)),
          merit(meritAfter(hypothesis.first->estimate)) {
        framing.absorb(framing.fitted(estimate));
    }

    Framing framing;
    Estimate estimate;
    double merit;

private:
    /// A hypothesis is the better for having less to correct, and for an anchor in the middle. A click is
    /// more often a start than a correction, and a first stroke is about as long as its structure is wide.
    double meritAfter(const Estimate& first) const {
        constexpr double kUnchanged = 0.1, kOffCentre = -0.05, kClick = 0.12, kTooShort = -0.2,
                         kUsualRadii = 1.3;
        const Scribble& anchor = framing.anchor();
        const Spacing& spacing = framing.input().spacing;
        const double shortfall =
            std::max(0.0, 1 - longestSide(anchor.box, spacing) / (kUsualRadii * framing.radiusOf(first)));
        return framing.plausibilityOf(estimate) + kUnchanged * estimate.agreementWith(first) +
               kOffCentre * distanceOf(anchor, estimate.shape.centre(), spacing) /
                   framing.radiusOf(estimate) +
               (framing.fromClick() ? kClick : kTooShort * shortfall);
    }

    Estimate estimateWithAll(const Estimate& first, const Box& also) {
        framing.admitCorrections(framing.fitted(first).united(also));
        return framing.estimate(framing.fenced(first), &first);
    }
};

/// The other strokes that may have come first. People start with a click, or in the middle of a structure.
std::vector<const Scribble*> otherAnchors(const Framing& framing, const Estimate& estimate) {
    const GridPoint centre = estimate.shape.centre();
    std::vector<const Scribble*> others(framing.strokes().begin() + 1, framing.strokes().end());
    std::ranges::stable_sort(others, {}, [&](const Scribble* stroke) {
        return distanceOf(*stroke, centre, framing.input().spacing);
    });
    const auto isClick = [&](const Scribble* stroke) { return framing.input().isClick(*stroke); };
    const auto clicks = std::ranges::stable_partition(others, std::not_fn(isClick));
    std::vector<const Scribble*> anchors;
    if (clicks.begin() != others.begin()) anchors.push_back(others.front());
    // A dab is smaller than the shortest drag.
    if (!clicks.empty()) anchors.push_back(std::ranges::min(clicks, {}, &Scribble::voxels));
    return anchors;
}

Framing startingFrom(const Scribble& other, const SearchInput& input, const Scribble& anchor,
                     std::vector<const Scribble*> candidates) {
    std::ranges::replace(candidates, &other, &anchor);
    Framing framing(input, other, std::move(candidates));
    if (&other != &anchor) framing.reach(anchor);
    return framing;
}

// Strokes have no order, so a large correction may pass for the anchor. The hypotheses that start from likely
// others are tried too.
Hypothesis likeliestHypothesis(const SearchInput& input, const Scribble& anchor,
                               const std::vector<const Scribble*>& candidates, const WarmStart& warmStart,
                               Finding& found) {
    Hypothesis best({input, anchor, candidates}, warmStart);
    found.answers.push_back(best.first);
    const bool mayBeLater =
        std::ranges::any_of(best.framing.pendingFor(best.first->estimate), [&](const Scribble* stroke) {
            return stroke->value == anchor.value && (input.isClick(*stroke) || best.framing.ringed().empty());
        });
    if (best.first->hint || !mayBeLater) return best;
    const Trial largest(best, {});
    found.examined = largest.framing.examined();
    constexpr double kLargestIsLikelier = 0.06;
    double merit = largest.merit + kLargestIsLikelier;
    for (const Scribble* other : otherAnchors(largest.framing, largest.estimate)) {
        // Within a ring, any stroke gives much the same.
        if (!input.isClick(*other) && !largest.framing.ringed().empty()) continue;
        Hypothesis hypothesis(startingFrom(*other, input, anchor, candidates), warmStart);
        const Trial trial(hypothesis, anchor.box);
        found.answers.push_back(hypothesis.first);
        found.examined = found.examined.united(trial.framing.examined());
        // A stroke that adds is seldom the reason for less of the structure.
        constexpr double kLost = 0.2;
        const double own =
            trial.merit - kLost * std::max(0.0, 1 - trial.estimate.shape.voxels() /
                                                        std::max(largest.estimate.shape.voxels(), 1.0));
        if (own <= merit) continue;
        merit = own;
        best = std::move(hypothesis);
    }
    return best;
}

/// One estimate, which is held to the last final answer if that had the same anchor.
Estimate sketchEstimate(Framing& framing, const WarmStart& warmStart) {
    constexpr double kCubeLengths = 3;
    const auto last =
        std::ranges::find(warmStart.answers.rbegin(), warmStart.answers.rend(), framing.anchor(),
                          [](const auto& answer) -> const Scribble& { return answer->strokes.front(); });
    const Answer* before = last == warmStart.answers.rend() ? nullptr : last->get();
    framing.admitCorrections(warmStart.frame);
    Box box = warmStart.frame.empty() ? framing.ringed() : warmStart.frame.united(framing.cube(0));
    if (box.empty()) box = framing.cube(kCubeLengths);
    Estimate estimate = framing.estimate(box, before ? &before->estimate : nullptr);
    if (!before) return estimate;
    std::vector<const Scribble*> fresh = framing.correctionsIn(box);
    std::erase_if(fresh,
                  [&](const Scribble* stroke) { return std::ranges::count(before->strokes, *stroke) > 0; });
    return fresh.empty() ? estimate : movedTowards(before->estimate, estimate, fresh, framing);
}

LabelLogits labelLogitsOf(const Framing& framing, const Estimate& estimate) {
    const SearchInput& input = framing.input();
    const Label label = framing.anchor().value;
    std::set<Label> reached{kNoLabel};
    for (const Scribble* stroke : framing.strokes())
        reached.insert(stroke->contradicted.begin(), stroke->contradicted.end());
    LabelLogits labelLogits{.label = label, .takesFrom = {reached.begin(), reached.end()}, .subject = label};
    if (input.pace == Pace::Sketch) {
        labelLogits.patches = {plainPatch(estimate)};
        return labelLogits;
    }
    NetworkInput scene = input.sceneOf(estimate.grid.box, label);
    scene.belief = beliefFrom(estimate.logits);
    labelLogits.intensities = input.network.modelFor(scene);
    labelLogits.patches = detailedPatches(input, estimate, label);
    return labelLogits;
}

}  // namespace

Finding findObject(const SearchInput& input, const Scribble& anchor,
                   const std::vector<const Scribble*>& candidates, const WarmStart& warmStart) {
    Finding found;
    const auto conclude = [&](const Framing& framing, const Estimate& estimate) {
        found.examined =
            withWholeStrokes(found.examined.united(framing.examined()), input.strokes, anchor.value);
        found.labelLogits = {labelLogitsOf(framing, estimate)};
        found.strokes = framing.strokes();
        found.frame = framing.fitted(estimate);
        found.voxels = estimate.shape.voxels();
    };
    if (input.pace == Pace::Sketch) {
        Framing framing(input, anchor, candidates);
        conclude(framing, sketchEstimate(framing, warmStart));
        return found;
    }
    Hypothesis hypothesis = likeliestHypothesis(input, anchor, candidates, warmStart, found);
    Answers steps = corrected(hypothesis.framing, hypothesis.first, warmStart.answers);
    found.answers.insert(found.answers.end(), steps.begin() + 1, steps.end());
    // A structure that has grown from a mere corner of itself is better started from its middle.
    constexpr double kCornerDice = 0.55, kLeastGain = 0.15;
    const Estimate& grown = steps.back()->estimate;
    const std::vector<const Scribble*> central = otherAnchors(hypothesis.framing, grown);
    if (const double share = grown.agreementWith(hypothesis.first->estimate);
        share < kCornerDice && !central.empty() && !hypothesis.first->hint) {
        WarmStart both = warmStart;
        both.answers.insert(both.answers.begin(), found.answers.begin(), found.answers.end());
        Hypothesis other(startingFrom(*central.front(), input, anchor, candidates), both);
        found.answers.push_back(other.first);
        found.examined =
            found.examined.united(hypothesis.framing.examined()).united(other.framing.examined());
        if (grown.agreementWith(other.first->estimate) > share + kLeastGain) {
            hypothesis = std::move(other);
            steps = corrected(hypothesis.framing, hypothesis.first, warmStart.answers);
            found.answers.insert(found.answers.end(), steps.begin() + 1, steps.end());
        }
    }
    found.extents = hypothesis.first->extents;
    conclude(hypothesis.framing, steps.back()->estimate);
    return found;
}

}  // namespace limn
