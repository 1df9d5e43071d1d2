#include <algorithm>

#include "core/refine/search/corrections.h"
#include "core/refine/search/proposed_part.h"

// A proposed part takes the place of an object's first answer, and strokes correct it in the same way. Only
// what they change becomes logits, so the rest keeps the proposal's own voxels.

namespace limn {
namespace {

/// The model has seen the grey values already, so they count for less than in a search from nothing.
constexpr float kGreyWeight = 0.5F;

/// The logits for the cells that have moved in one direction, to near the other side or beyond.
LabelLogits changeOf(const Estimate& before, const Estimate& after, float direction) {
    constexpr float kLeastChange = 0.3F, kWithinReach = -1, kScale = 1.5F;
    const std::vector<float> old = before.on(after.grid);
    std::vector<float> logits(old.size());
    std::vector<std::uint8_t> heard(old.size());
    for (std::size_t cell = 0; cell < old.size(); ++cell) {
        const float was = direction * old[cell], now = direction * after.logits[cell];
        heard[cell] = now - was > kLeastChange && now > kWithinReach ? 1 : 0;
        logits[cell] = kScale * now;
    }
    return {.patches = {patchOf(after.grid, logits, heard, after.grid.box)}};
}

bool touches(const Scribble& stroke, const RunGroup& part) {
    return std::ranges::any_of(stroke.runs,
                               [&](const Run& run) { return !runsOverlapping(part.runs, run).empty(); });
}

/// For a part that strokes contradict throughout.
Finding withdrawn(const SearchInput& input, const RunGroup& part, const Estimate& estimate) {
    const Label label = part.runs.front().value;
    const CellGrid& grid = estimate.grid;
    std::vector<std::uint8_t> heard(grid.size().count());
    for (const Run& run : part.runs) {
        forEachVoxel(grid.cellsOf(run.box().grown({1, 1, 1})),
                     [&](const Index3& at) { heard[grid.size().offsetOf(at)] = 1; });
    }
    const Patch patch = patchOf(grid, std::vector(heard.size(), 100.0F), heard, part.box);
    return {.labelLogits = {{.takesFrom = {label}, .subject = label, .patches = {patch}}},
            .examined = withWholeStrokes(grid.box, input.strokes, label)};
}

}  // namespace

bool correctsPart(const Scribble& stroke, const RunGroup& part, const Spacing& spacing, int edge) {
    // Where the whole part needs coarse cells, a short stroke is better seen in a box of its own.
    constexpr double kCoarse = 1.5, kShortInCells = 6;
    const double cell = 1.5 * longestSide(part.box, spacing) / edge;
    if (cell > kCoarse * std::ranges::min(spacing) && longestSide(stroke.box, spacing) < kShortInCells * cell)
        return false;
    if (stroke.value == kBackgroundStroke) return touches(stroke, part);
    const Box near = repairRange(stroke, spacing);
    return near.overlaps(part.box) &&
           std::ranges::any_of(part.runs, [&](const Run& run) { return run.box().overlaps(near); });
}

Finding findFromProposal(const SearchInput& input, const RunGroup& part, const LabelVolume& uncertainty,
                         const LabelTrust& trust, const WarmStart& warmStart) {
    const Label label = part.runs.front().value;
    const ProposedPart proposed =
        ProposedPart::of(part, input.labels, uncertainty, input.spacing, input.network.edge(), input.strokes);
    if (proposed.marks.front().runs.empty()) {
        Finding gone = withdrawn(input, part, proposed.estimate);
        for (const Scribble& stroke : input.strokes) {
            if (stroke.value == kBackgroundStroke && touches(stroke, part)) gone.strokes.push_back(&stroke);
        }
        return gone;
    }
    std::vector<Scribble> strokes = proposed.marks;
    strokes.insert(strokes.end(), input.strokes.begin(), input.strokes.end());
    std::vector<const Scribble*> candidates;
    for (const Scribble& stroke : std::span(strokes).subspan(1)) {
        if (stroke.value == label) candidates.push_back(&stroke);
    }
    const SearchInput marked{input.spacing, input.labels, strokes, input.settings, input.network};
    Framing framing(marked, strokes.front(), candidates);
    framing.startFrom(part.box, trust);

    Finding found{.answers = corrected(framing, Answer::given(proposed.estimate, framing, warmStart.answers),
                                       warmStart.answers)};
    const Estimate& estimate = found.answers.back()->estimate;
    found.examined = withWholeStrokes(framing.examined(), input.strokes, label);
    LabelLogits gain = changeOf(proposed.estimate, estimate, 1),
                loss = changeOf(proposed.estimate, estimate, -1);
    NetworkInput scene = marked.sceneOf(estimate.grid.box, label);
    scene.belief = beliefFrom(estimate.logits);
    gain.intensities = loss.intensities = input.network.modelFor(scene);
    for (float& ratio : gain.intensities.logLikelihoodRatio) ratio *= kGreyWeight;
    for (float& ratio : loss.intensities.logLikelihoodRatio) ratio *= -kGreyWeight;
    gain.label = gain.subject = loss.subject = label;
    loss.takesFrom = {label};
    std::set<Label> reached{kNoLabel};
    for (const Scribble* stroke : framing.strokes()) {
        reached.insert(stroke->contradicted.begin(), stroke->contradicted.end());
        if (stroke != &framing.anchor())
            found.strokes.push_back(&input.strokes[stroke - strokes.data() - std::ssize(proposed.marks)]);
    }
    for (const Scribble& stroke : input.strokes) {
        if (stroke.value == kBackgroundStroke && touches(stroke, part)) found.strokes.push_back(&stroke);
    }
    gain.takesFrom.assign(reached.begin(), reached.end());
    found.labelLogits = {std::move(gain), std::move(loss)};
    return found;
}

}  // namespace limn
