#include <algorithm>
#include <numbers>

#include "core/base/parallel.h"
#include "core/refine/cell_shape.h"
#include "core/refine/search.h"
#include "core/refine/tune.h"

// Three steps: locate the object from its strokes alone; fit a box to what was found, so that the answer
// hardly depends on where the strokes lie; and, if the cells are still much larger than voxels, add detail.

namespace limn {
namespace {

constexpr int kMostLocatingPasses = 4, kMostFittingPasses = 3;
/// How far a wall moves when the object presses against it, as a share of the box.
constexpr double kGrowth = 0.35;
/// With more voxels than this to a cell along an axis, detail doubles the cells along it.
constexpr double kCoarseCell = 1.5;
/// A logit this low can never win, so its cell needs no say.
constexpr float kHopeless = -5;

struct Pass {
    CellScene scene;
    std::vector<float> logits;
    CellShape shape;
};

std::vector<float> beliefFrom(std::vector<float> logits) {
    for (float& value : logits) value = sharedTanh(0.5F * value);
    return logits;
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

    Pass evaluate(const Box& box, const Pass* earlier, int views, float keep) {
        found_.examined = found_.examined.united(box);
        CellScene scene = input_.sceneOf(box, label_);
        std::vector<float> before;
        if (earlier) before = scene.grid.sample(earlier->scene.grid, earlier->logits, -20);
        scene.summarise();
        std::vector<float> logits = input_.network.logits(scene, Member::Broad, views, viewsUsed_);
        const std::vector<float> ring = input_.network.logits(scene, Member::Ring, views, viewsUsed_);
        viewsUsed_ += views;
        const auto bias = (float)tune("T_BIAS", 0.2), mix = (float)(fenced_ ? tune("T_MIX", 0.5) : tune("T_MIX0", 0.5)), cap = (float)tune("T_CAP", 99);
        for (std::size_t cell = 0; cell < logits.size(); ++cell) logits[cell] = (1 - mix) * clamped(logits[cell], -cap, cap) + mix * clamped(ring[cell], -cap, cap) + bias;
        if (keep > 0) {
            for (std::size_t cell = 0; cell < logits.size(); ++cell) {
                if (before[cell] > -20) logits[cell] += keep * (before[cell] - logits[cell]);
            }
        }
        CellShape shape(scene.grid, logits, 0, found_.strokes);
        const std::vector<std::uint8_t> kept = shape.mask(0);
        for (std::size_t cell = 0; cell < logits.size(); ++cell) {
            logits[cell] = logits[cell] > 0 && kept[cell] == 0 ? kHopeless : logits[cell];
        }
        return {std::move(scene), std::move(logits), std::move(shape)};
    }

    /// The box round the background strokes that lie within some millimetres of `box`.
    Box fenceAround(const Box& box, double millimetres) {
        const Box near = input_.padded(box, millimetres);
        found_.examined = found_.examined.united(near);
        Box fence;
        for (const Scribble& stroke : input_.strokes) {
            if (stroke.value != kBackgroundStroke || !stroke.box.overlaps(near)) continue;
            for (const Run& run : stroke.runs) fence = fence.united(run.box().intersected(near));
        }
        return fence;
    }

    /// A roomy box round the strokes, as thick as they are long where they lie in one slice. Along an axis
    /// on which background strokes fence them in, it ends just beyond those.
    Box firstBox() {
        const double length = input_.lengthOf(strokesBox_);
        const Spacing spacing = input_.image.geometry().spacing();
        Index3 margin;
        for (int axis = 0; axis < 3; ++axis) {
            const auto voxels = static_cast<double>(strokesBox_.size()[axis]);
            const double missing = std::max((voxels <= 2 ? tune("T_FLAT", 1) : 0.6) * length - voxels * spacing[axis], 0.0);
            margin[axis] = std::llround(
                std::clamp((missing / 2 + tune("T_LOCM", 0.45) * length) / spacing[axis], 2.0, 1e9));
        }
        Box box = strokesBox_.grown(margin);
        const Box fence = fenceAround(strokesBox_, tune("T_RING", 1) * length);
        if (fence.empty()) return limited(box);
        const Box beyond = input_.padded(fence, tune("T_RINGM", 0.05) * input_.lengthOf(fence), 1);
        for (int axis = 0; axis < 3; ++axis) {
            if (fence.low[axis] >= strokesBox_.low[axis] || fence.high[axis] <= strokesBox_.high[axis]) continue;
            fenced_ = true;
            box.low[axis] = beyond.low[axis];
            box.high[axis] = beyond.high[axis];
        }
        return limited(box);
    }

    Box fittedBox(const CellShape& shape) {
        const double radius =
            std::cbrt(shape.voxels() * input_.image.geometry().voxelVolume() * 0.75 / std::numbers::pi);
        const Box core = shape.box().united(strokesBox_);
        const Box fenced = input_.padded(core.united(fenceAround(core, tune("T_FITR", 1.5) * radius)), 0.1 * radius, 1);
        return limited(input_.padded(core, tune("T_FITM", 0.3) * radius, 2).united(fenced));
    }

    Pass locate() {
        Box box = firstBox();
        for (int count = 1;; ++count) {
            viewsUsed_ = 0;
            Pass pass = evaluate(box, nullptr, (int)tune("T_LOCV", 1), 0);
            box = limited(pass.shape.pushedOut(box, kGrowth));
            if (box == pass.scene.grid.box || count == kMostLocatingPasses) return pass;
        }
    }

    Pass fit(Pass pass) {
        for (int count = 0; count < kMostFittingPasses; ++count) {
            const bool moreStrokes = absorb(fittedBox(pass.shape));
            const Box& last = pass.scene.grid.box;
            const bool pressed = limited(pass.shape.pushedOut(last, kGrowth)) != last;
            if (count >= tune("T_FITS", 1) && !moreStrokes && !pressed) break;
            pass = evaluate(limited(pass.shape.pushedOut(fittedBox(pass.shape), kGrowth)), &pass,
                            (int)tune("T_FITV", 1),
                            (float)(count ? tune("T_KEEP2", 0) : tune("T_KEEP", 0.4)));
        }
        return pass;
    }

    /// Overlapping halves of the box, each seen again with the fitted answer as its guess.
    std::vector<Patch> detail(const Pass& fitted) const {
        const CellGrid& whole = fitted.scene.grid;
        std::vector<Box> cores{whole.box};
        for (int axis = 0; axis < 3; ++axis) {
            if (static_cast<double>(whole.box.size()[axis]) <= tune("T_DETAIL", 99) * whole.edge)
                continue;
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
            for (std::size_t i = 0; i < scenes.size(); ++i) logits[i] = input_.network.logits(scenes[i], Member::Broad);
            parallelEach(std::ssize(scenes), [&](std::int64_t i) {
                const auto keep = (float)tune("T_KEEPD", 0.5);
                const std::vector<float> coarse = scenes[i].grid.sample(whole, fitted.logits, kHopeless);
                for (std::size_t cell = 0; cell < coarse.size(); ++cell) logits[i][cell] += keep * (coarse[cell] - logits[i][cell]);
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
    int viewsUsed_ = 0;
    bool fenced_ = false;
};

}  // namespace

Finding findObject(const SearchInput& input, const Scribble& seed, std::vector<const Scribble*> candidates) {
    return ObjectSearch(input, seed, std::move(candidates)).run();
}

}  // namespace limn
