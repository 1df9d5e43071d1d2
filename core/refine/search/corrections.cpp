#include "core/refine/search/corrections.h"

#include <algorithm>
#include <numeric>

#include "core/refine/search/nearness.h"

namespace limn {
namespace {

/// After so many single corrections, each step takes a quarter as many as all before it.
constexpr std::int64_t kSingleSteps = 10;

/// If a correction leaves less than this share, the network has lost the structure that the anchor asks for.
constexpr double kVanished = 0.005;

std::int64_t batchAfter(std::int64_t applied) {
    return applied < kSingleSteps ? 1 : applied / 4;
}

bool adds(const Scribble& stroke) {
    return stroke.value != kBackgroundStroke;
}

/// The logits of the estimate before, and of the newer one, count up to these.
constexpr float kSurestBefore = 4, kSurestNewer = 6;

/// A share of a change, which grows with a stroke's size, from 0 for a dot to 1 for one across its structure.
struct Share {
    float at(float size) const { return std::min(1.0F, least + bySize * size); }

    float least = 0, bySize = 0;
};

/// How strongly a correction acts.
struct Weights {
    /// Its range is so many of its lengths, which count as `shortest` voxels at least, and at most so many
    /// radii of the structure.
    double range = 0, shortest = 0, mostRadii = 0;
    /// The share of the newer estimate that is taken beyond that range, in the stroke's own direction and in
    /// the other.
    Share with, against;
    /// The share of the logit under the stroke that is taken off around it, whatever the newer estimate says.
    float push = 0;
};

/// People mend the largest error first, so each later correction is finer.
Weights weightsOnAnswer(const Scribble& stroke, std::size_t applied) {
    constexpr float kFarFade = 0.2F, kRangeFade = 0.12F;
    const auto earlier = static_cast<float>(std::max<std::size_t>(applied, 1) - 1);
    const float far = 1 / (1 + kFarFade * earlier);
    return {.range = 1.25 / (adds(stroke) ? 1 : 1 + kRangeFade * earlier),
            .shortest = 12,
            .mostRadii = 100,
            .with = {0.3F * far, 0.4F * far},
            .against = {0.2F * far, 0.2F * far}};
}

/// A proposal knows the labellers' convention, which the stroke network does not. So it gives way mostly
/// near a stroke. Further off, it does so as far as that network did well on the finished cases, and the more
/// the less the two agree. The border between two labels, which often has no edge, moves only nearby.
Weights weightsOnProposal(const LabelTrust& trust, const Scribble& stroke, const Estimate& before,
                          const Estimate& newer) {
    constexpr double kUsualAgreement = 0.85, kPerDisagreement = 1.5, kPerEdgeDice = 3;
    Weights weights{.range = 0.55, .shortest = 4, .mostRadii = 0.6, .push = 0.5F};
    if (adds(stroke) && !stroke.contradicted.contains(kNoLabel)) return weights;
    const auto edges = static_cast<float>(
        std::clamp(1 + kPerEdgeDice * (trust.edgeDice - LabelTrust::kUsualEdgeDice), 0.0, 2.0));
    const auto lostBy = [&](double agreement) {
        return static_cast<float>(
            std::clamp(kPerDisagreement * edges * (kUsualAgreement - agreement), 0.0, 1.0));
    };
    const double dice = newer.agreementWith(before),
                 shared = dice * (before.shape.voxels() + newer.shape.voxels()) / 2;
    const float lost = lostBy(dice);
    weights.with = {lost + (1 - lost) * 0.03F * edges, (1 - lost) * 0.15F * edges};
    // To have fallen short is no reason to take any of it away, nor to have leaked a reason to add.
    weights.against = {
        std::min(lost, lostBy(shared / std::max(1.0, (adds(stroke) ? before : newer).shape.voxels())))};
    return weights;
}

/// About how many of a stroke's voxels the estimate has wrong, or only just right.
double errorUnder(const Scribble& stroke, const Estimate& estimate) {
    constexpr float kClear = 1.5F;
    double error = 0;
    for (const float logit : valuesUnder(stroke, estimate.grid, estimate.logits, Estimate::kHopeless))
        error += clamped(1 - (adds(stroke) ? logit : -logit) / kClear, 0.0F, 1.0F);
    return error;
}

/// First with the answer so far as a guess, and then without, for as long as the structure presses on a wall.
/// A proposal needs no estimate without the guess unless it presses, or is far off.
Estimate estimateAgain(Framing& framing, const Estimate& before) {
    constexpr int kMostFreeEstimates = 3;
    constexpr double kLeastMargin = 0.3, kFarOffDice = 0.75;
    const bool proposed = framing.trust() != nullptr;
    Box box = framing.fenced(before);
    // Each change of grid blurs.
    const Box needed =
        framing.input()
            .padded(before.shape.box().united(framing.cube(0)), kLeastMargin * framing.radiusOf(before), 1)
            .intersected(box);
    if (before.grid.box.encloses(proposed ? needed : box) && 2 * box.count() > before.grid.box.count())
        box = before.grid.box;
    std::vector<Estimate> estimates{framing.estimate(box, &before)};
    Estimate mixture = estimates.back();
    for (int i = 0;
         i < kMostFreeEstimates &&
         ((i == 0 && (!proposed || mixture.agreementWith(before) < kFarOffDice)) || framing.presses(mixture));
         ++i) {
        estimates.push_back(framing.estimate(framing.fenced(mixture)));
        mixture = Estimate::mixtureOf(estimates, framing.strokes(), 1);
    }
    return mixture;
}

/// The estimate with only the surroundings of some background strokes taken out. What lies nearer to the
/// anchor stays, since all that is cut off from it would go.
Estimate carved(const Estimate& before, std::span<const Scribble* const> corrections,
                const Framing& framing) {
    constexpr double kRange = 0.3;
    const Spacing& spacing = framing.input().spacing;
    std::vector<float> logits = before.logits, near(logits.size()), held(logits.size());
    for (const Scribble* stroke : corrections) {
        if (adds(*stroke)) continue;
        const double range = kRange * longestSide(stroke->box, spacing);
        raiseToNearness(near, before.grid, *stroke, spacing, range);
        raiseToNearness(held, before.grid, framing.anchor(), spacing, range);
    }
    for (std::size_t cell = 0; cell < logits.size(); ++cell)
        if (near[cell] > held[cell]) logits[cell] += near[cell] * (Estimate::kHopeless - logits[cell]);
    return Estimate::asGiven(before.grid, std::move(logits), framing.strokes());
}

}  // namespace

Estimate movedTowards(const Estimate& before, const Estimate& newer,
                      std::span<const Scribble* const> corrections, const Framing& framing) {
    const SearchInput& input = framing.input();
    const LabelTrust* trust = framing.trust();
    std::vector<float> logits = newer.grid.box == before.grid.box
                                    ? before.logits
                                    : newer.grid.sample(before.grid, before.logits, -kSurestBefore);
    struct Way {
        std::vector<float> near;
        float far = 0, push = 0;
    } up{std::vector<float>(logits.size())}, down = up;
    for (const Scribble* stroke : corrections) {
        const Weights weights = trust != nullptr ? weightsOnProposal(*trust, *stroke, before, newer)
                                                 : weightsOnAnswer(*stroke, framing.appliedCount());
        Way &with = adds(*stroke) ? up : down, &against = adds(*stroke) ? down : up;
        double length = std::max(longestSide(stroke->box, input.spacing),
                                 weights.shortest * std::ranges::min(input.spacing));
        // A click that adds is meant to reach back to the anchor.
        if (adds(*stroke) && input.isClick(*stroke) && trust == nullptr)
            length = std::max(length, input.lengthOf(stroke->box.united(framing.anchor().box)) / 2);
        const double radius = framing.radiusOf(before);
        raiseToNearness(with.near, newer.grid, *stroke, input.spacing,
                        std::min(weights.range * length, weights.mostRadii * radius));
        const auto size =
            static_cast<float>(std::min(1.0, longestSide(stroke->box, input.spacing) / (2 * radius)));
        with.far = std::max(with.far, weights.with.at(size));
        against.far = std::max(against.far, weights.against.at(size));
        const std::vector<float> under = valuesUnder(*stroke, newer.grid, logits, -kSurestBefore);
        const float mean =
            std::accumulate(under.begin(), under.end(), 0.0F) / static_cast<float>(under.size());
        with.push = std::max(with.push, weights.push * (adds(*stroke) ? -mean : mean));
    }
    // The share of the newer estimate that is taken right at a stroke.
    const float nearShare = trust != nullptr ? 0.5F : 1;
    for (std::size_t cell = 0; cell < logits.size(); ++cell) {
        const float old = clamped(logits[cell], -kSurestBefore, kSurestBefore),
                    change = clamped(newer.logits[cell] - newer.shift / 2, -kSurestNewer, kSurestNewer) - old,
                    far = change > 0 ? up.far : down.far,
                    near = nearShare * (change > 0 ? up.near[cell] : down.near[cell]);
        logits[cell] =
            old + change * (far + (1 - far) * near) + up.push * up.near[cell] - down.push * down.near[cell];
    }
    return Estimate::asGiven(newer.grid, std::move(logits), framing.strokes());
}

Answers corrected(Framing& framing, std::shared_ptr<const Answer> first, const Answers& known) {
    Answers steps{std::move(first)};
    for (std::int64_t applied = 0;;) {
        const Estimate& before = steps.back()->estimate;
        std::vector<std::pair<double, const Scribble*>> pending;
        for (const Scribble* stroke : framing.pendingFor(before))
            pending.emplace_back(errorUnder(*stroke, before), stroke);
        std::ranges::stable_sort(pending, std::greater(), [](const auto& entry) { return entry.first; });
        std::vector<const Scribble*> batch;
        for (const auto& [error, stroke] : pending) {
            if (error > 0 && std::ssize(batch) < batchAfter(applied)) batch.push_back(stroke);
        }
        if (batch.empty()) {
            for (const auto& entry : pending) framing.apply(*entry.second);
            return steps;
        }
        for (const Scribble* stroke : batch) framing.apply(*stroke);
        applied += std::ssize(batch);
        steps.push_back(Answer::after(steps.back(), framing, known, [&] {
            Estimate moved = movedTowards(before, estimateAgain(framing, before), batch, framing);
            return moved.shape.voxels() < kVanished * before.shape.voxels() ? carved(before, batch, framing)
                                                                            : moved;
        }));
    }
}

std::int64_t mostAnswersFor(std::int64_t strokes) {
    std::int64_t answers = 1;
    for (std::int64_t applied = 0; applied + 1 < strokes; applied += batchAfter(applied)) ++answers;
    return answers;
}

}  // namespace limn
