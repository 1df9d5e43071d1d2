#include <algorithm>
#include <numbers>

#include "core/base/parallel.h"
#include "core/refine/cell_shape.h"
#include "core/refine/search.h"

// Three steps: locate the object from its strokes alone; fit a box to what was found, so that the answer
// hardly depends on where the strokes lie; and, if the cells are still much larger than voxels, add detail.

namespace limn {
namespace {

constexpr int kMostLocatingPasses = 4, kMostFittingPasses = 3;
/// How far a wall moves when the object presses against it, as a share of the box.
constexpr double kGrowth = 0.35;
/// With more voxels than this to a cell along an axis, detail doubles the cells along it.
constexpr double kCoarseCell = 2;
/// A logit this low can never win, so its cell needs no say.
constexpr float kHopeless = -5;
/// The logit of a cell that an earlier pass did not see.
constexpr float kUnseen = -20;
/// The ring network's share of a logit: it is the better one where background strokes fence the object in.
constexpr float kRingShareFenced = 0.7F, kRingShareOpen = 0.45F;
/// Added to each logit, since both networks tend to find too little.
constexpr float kBoldness = 0.3F;
/// The share of its logits that a fitted pass keeps from the locating one, and detail from the fitted one.
constexpr float kKeptFromLocating = 0.4F, kKeptFromFitting = 0.5F;

struct Pass {
    CellScene scene;
    std::vector<float> logits;
    CellShape shape;
};

std::vector<float> beliefFrom(std::vector<float> logits) {
    for (float& value : logits) value = sharedTanh(0.5F * value);
    return logits;
}

/// Moves each logit a share of the way to the other's, where that has one.
void blend(std::vector<float>& logits, const std::vector<float>& other, float share) {
    for (std::size_t cell = 0; cell < logits.size(); ++cell) {
        if (other[cell] != kUnseen) logits[cell] += share * (other[cell] - logits[cell]);
    }
}

Patch patchOf(const CellGrid& grid, std::span<const float> logits, const Box& within) {
    std::vector<std::uint8_t> heard(logits.size());
    std::ranges::transform(logits, heard.begin(), [](float logit) { return logit > kHopeless; });
    return Patch::of(grid, logits, heard, within);
}

class ObjectSearch {
public:
    ObjectSearch(const SearchInput& input, const Scribble& seed, std::vector<const Scribble*> candidates)
        : input_(input),
          label_(seed.value),
          candidates_(std::move(candidates)),
          strokesBox_(seed.box),
          found_{.strokes = {&seed}} {
        std::erase(candidates_, &seed);
        for (int round = 0; round < 2; ++round)
            absorb(input.padded(strokesBox_, 0.25 * input.lengthOf(strokesBox_)));
    }

    Finding run() && {
        Pass pass = fit(locate());
        Evidence& evidence = found_.evidence;
        evidence.label = evidence.subject = label_;
        std::set<Label> reached{kNoLabel};
        for (const Scribble* stroke : found_.strokes)
            reached.insert(stroke->contradicted.begin(), stroke->contradicted.end());
        evidence.takesFrom.assign(reached.begin(), reached.end());
        evidence.intensities = pass.scene.modelFor(beliefFrom(pass.logits));
        evidence.patches = detail(pass);
        return std::move(found_);
    }

private:
    /// Counts in the label's other strokes that reach into a box.
    bool absorb(const Box& box) {
        found_.examined = found_.examined.united(box);
        return std::erase_if(candidates_, [&](const Scribble* stroke) {
                   if (!stroke->box.overlaps(box)) return false;
                   found_.strokes.push_back(stroke);
                   strokesBox_ = strokesBox_.united(stroke->box);
                   return true;
               }) > 0;
    }

    Box limited(const Box& box) const { return box.intersected(input_.limitAround(strokesBox_)); }

    Pass evaluate(const Box& box, const Pass* earlier = nullptr) {
        found_.examined = found_.examined.united(box);
        CellScene scene = input_.sceneOf(box, label_);
        scene.summarise();
        std::vector<float> logits = input_.network.logits(scene, Member::Broad, 1, view_);
        blend(logits, input_.network.logits(scene, Member::Ring, 1, view_),
              fenced_ ? kRingShareFenced : kRingShareOpen);
        ++view_;
        for (float& logit : logits) logit += kBoldness;
        if (earlier)
            blend(logits, scene.grid.sample(earlier->scene.grid, earlier->logits, kUnseen),
                  kKeptFromLocating);

        CellShape shape(scene.grid, logits, 0, found_.strokes);
        const std::vector<std::uint8_t> kept = shape.mask(0);
        for (std::size_t cell = 0; cell < logits.size(); ++cell) {
            logits[cell] = logits[cell] > 0 && kept[cell] == 0 ? kHopeless : logits[cell];
        }
        return {std::move(scene), std::move(logits), std::move(shape)};
    }

    /// The box round the background strokes, of at least some length, within some millimetres of `box`.
    Box fenceAround(const Box& box, double millimetres, double leastLength = 0) {
        const Box near = input_.padded(box, millimetres);
        found_.examined = found_.examined.united(near);
        Box fence;
        for (const Scribble& stroke : input_.strokes) {
            if (stroke.value != kBackgroundStroke || !stroke.box.overlaps(near)) continue;
            if (longestSide(stroke.box, input_.image.geometry().spacing()) < leastLength) continue;
            for (const Run& run : stroke.runs) fence = fence.united(run.box().intersected(near));
        }
        return fence;
    }

    /// A roomy box round the strokes, as thick as they are long where they lie in one slice. Along an axis
    /// on which long background strokes fence in the first of them, it ends just beyond those. Short ones are
    /// corrections, which say nothing of how far the object reaches.
    Box firstBox() {
        // All in lengths of the strokes.
        constexpr double kFlatThickness = 1.2, kLeastThickness = 0.6, kMargin = 0.75, kLeastFence = 0.75;
        const double length = input_.lengthOf(strokesBox_);
        const Spacing spacing = input_.image.geometry().spacing();
        Index3 margin;
        for (int axis = 0; axis < 3; ++axis) {
            const auto voxels = static_cast<double>(strokesBox_.size()[axis]);
            const double missing = std::max(
                (voxels <= 2 ? kFlatThickness : kLeastThickness) * length - voxels * spacing[axis], 0.0);
            margin[axis] =
                std::llround(std::clamp((missing / 2 + kMargin * length) / spacing[axis], 2.0, 1e9));
        }
        Box box = strokesBox_.grown(margin);
        const Box& first = found_.strokes.front()->box;
        const Box fence = fenceAround(strokesBox_, length, kLeastFence * longestSide(first, spacing));
        if (fence.empty()) return limited(box);
        const Box beyond = input_.padded(fence.united(strokesBox_), 0.05 * input_.lengthOf(fence), 1);
        for (int axis = 0; axis < 3; ++axis) {
            if (fence.low[axis] >= first.low[axis] || fence.high[axis] <= first.high[axis]) continue;
            fenced_ = true;
            box.low[axis] = beyond.low[axis];
            box.high[axis] = beyond.high[axis];
        }
        return limited(box);
    }

    /// The shape with a margin, and the background strokes close to it.
    Box fittedBox(const CellShape& shape) {
        constexpr double kMargin = 0.3, kFenceReach = 0.8;  // in radii of the shape
        const double radius =
            std::cbrt(shape.voxels() * input_.image.geometry().voxelVolume() * 0.75 / std::numbers::pi);
        const Box core = shape.box().united(strokesBox_);
        const Box fenced =
            input_.padded(core.united(fenceAround(core, kFenceReach * radius)), 0.1 * radius, 1);
        return limited(input_.padded(core, kMargin * radius, 2).united(fenced));
    }

    Pass locate() {
        Box box = firstBox();
        for (int count = 1;; ++count) {
            view_ = 0;
            Pass pass = evaluate(box);
            box = limited(pass.shape.pushedOut(box, kGrowth));
            if (box == pass.scene.grid.box || count == kMostLocatingPasses) return pass;
        }
    }

    Pass fit(Pass pass) {
        for (int count = 0; count < kMostFittingPasses; ++count) {
            const bool moreStrokes = absorb(fittedBox(pass.shape));
            const Box& last = pass.scene.grid.box;
            const bool pressed = limited(pass.shape.pushedOut(last, kGrowth)) != last;
            if (count > 0 && !moreStrokes && !pressed) break;
            pass = evaluate(limited(pass.shape.pushedOut(fittedBox(pass.shape), kGrowth)),
                            count == 0 ? &pass : nullptr);
        }
        return pass;
    }

    /// Overlapping halves of the box, each seen again with the fitted answer as its guess.
    std::vector<Patch> detail(const Pass& fitted) const {
        const CellGrid& whole = fitted.scene.grid;
        std::vector<Box> cores{whole.box};
        for (int axis = 0; axis < 3; ++axis) {
            if (static_cast<double>(whole.box.size()[axis]) <= kCoarseCell * whole.edge) continue;
            for (Box half : std::vector(cores)) {
                Box& lower = *std::ranges::find(cores, half);
                lower.high[axis] = half.low[axis] = (half.low[axis] + half.high[axis]) / 2;
                cores.push_back(half);
            }
        }
        if (cores.size() == 1) return {patchOf(whole, fitted.logits, whole.box)};

        std::erase_if(cores, [&](const Box& core) { return !core.overlaps(fitted.shape.box()); });
        const Size3 size = whole.box.size();
        const Index3 overlap{size.x / 14, size.y / 14, size.z / 14};
        std::vector<Patch> patches(cores.size());
        for (std::size_t first = 0; first < cores.size(); first += input_.scenesAtOnce) {
            std::vector<CellScene> scenes(std::min<std::size_t>(input_.scenesAtOnce, cores.size() - first));
            std::vector<std::vector<float>> logits(scenes.size());
            parallelEach(std::ssize(scenes), [&](std::int64_t i) {
                CellScene& scene = scenes[i] =
                    input_.sceneOf(cores[first + i].grown(overlap).intersected(whole.box), label_);
                scene.belief = beliefFrom(scene.grid.sample(whole, fitted.logits, kHopeless));
                scene.summarise();
            });
            for (std::size_t i = 0; i < scenes.size(); ++i)
                logits[i] = input_.network.logits(scenes[i], Member::Broad);
            parallelEach(std::ssize(scenes), [&](std::int64_t i) {
                blend(logits[i], scenes[i].grid.sample(whole, fitted.logits, kHopeless), kKeptFromFitting);
                patches[first + i] = patchOf(scenes[i].grid, logits[i], cores[first + i]);
            });
        }
        return patches;
    }

    const SearchInput& input_;
    Label label_;
    std::vector<const Scribble*> candidates_;
    Box strokesBox_;
    Finding found_;
    int view_ = 0;  // each fitting pass sees its box turned another way, so that their errors differ
    bool fenced_ = false;
};

}  // namespace

Finding findObject(const SearchInput& input, const Scribble& seed, std::vector<const Scribble*> candidates) {
    return ObjectSearch(input, seed, std::move(candidates)).run();
}

}  // namespace limn
