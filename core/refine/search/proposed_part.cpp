#include "core/refine/search/proposed_part.h"

#include <algorithm>

#include "core/kernels/arithmetic.h"
#include "core/refine/search/nearness.h"
#include "core/refine/search/search.h"

namespace limn {
namespace {

/// In radii of the part.
constexpr double kBoxMargin = 0.7;
/// Marks lie where the logit is above this, on ridges that are this deep as a share of the deepest.
constexpr float kSureLogit = 1, kRidgeShare = 0.4F;

/// In lengths of a stroke: how far from it the marks that it contradicts are left out.
constexpr double kClearedRange = 0.4;

using Depths = std::vector<float>;

/// Turns 0 outside and infinity inside into the length of the shortest way out, along the axes that have a
/// step.
void measureDepths(Depths& depths, const Size3& size, const std::array<float, 3>& steps) {
    for (std::int64_t axis = 0, stride = 1; axis < 3; stride *= size[static_cast<int>(axis++)]) {
        const std::int64_t length = size[static_cast<int>(axis)];
        const float step = steps[axis];
        for (std::int64_t first = 0; step > 0 && first < size.count(); first += stride * length) {
            float* cells = &depths[first];
            for (std::int64_t i = 0; i < stride; ++i) {
                cells[i] = std::min(cells[i], step);
                cells[i + stride * (length - 1)] = std::min(cells[i + stride * (length - 1)], step);
            }
            for (std::int64_t i = stride; i < stride * length; ++i)
                cells[i] = std::min(cells[i], cells[i - stride] + step);
            for (std::int64_t i = stride * (length - 1); i-- > 0;)
                cells[i] = std::min(cells[i], cells[i + stride] + step);
        }
    }
}

Depths depthsWhere(std::span<const float> values, float least, const Size3& size,
                   const std::array<float, 3>& steps) {
    Depths depths(values.size());
    std::ranges::transform(values, depths.begin(),
                           [least](float value) { return value > least ? 1e30F : 0; });
    measureDepths(depths, size, steps);
    return depths;
}

/// The middle lines of what lies above `least`, on three slices through a cell.
Scribble ridgesOf(const CellGrid& grid, std::span<const float> values, float least, const Index3& through,
                  const std::array<float, 3>& steps, Label label) {
    std::vector<Index3> voxels;
    for (int across = 0; across < 3; ++across) {
        Box slice = Box::of(grid.size());
        slice.high[across] = (slice.low[across] = through[across]) + 1;
        std::vector<float> inSlice;
        forEachVoxel(slice, [&](const Index3& at) { inSlice.push_back(values[grid.size().offsetOf(at)]); });
        std::array<float, 3> inPlane = steps;
        inPlane[across] = 0;
        const Depths depths = depthsWhere(inSlice, least, slice.size(), inPlane);
        const float shallowest = kRidgeShare * std::ranges::max(depths);
        const auto depthAt = [&](const Index3& at) {
            return slice.contains(at) ? depths[slice.offsetOf(at)] : 0;
        };
        forEachVoxel(slice, [&](const Index3& at) {
            const auto peaksAlong = [&](int axis) {
                Index3 step;
                step[axis] = 1;
                const float before = depthAt(at - step), after = depthAt(at + step);
                return depthAt(at) >= std::max(before, after) && depthAt(at) > std::min(before, after);
            };
            if (depthAt(at) <= shallowest || !(peaksAlong((across + 1) % 3) || peaksAlong((across + 2) % 3)))
                return;
            Index3 voxel;
            for (int axis = 0; axis < 3; ++axis)
                voxel[axis] = grid.box.low[axis] +
                              (2 * at[axis] + 1) * grid.box.size()[axis] / (std::int64_t{2} * grid.edge);
            voxels.push_back(voxel);
        });
    }
    std::ranges::sort(voxels, {}, [&](const Index3& at) { return grid.box.offsetOf(at); });
    voxels.erase(std::ranges::unique(voxels).begin(), voxels.end());
    Scribble mark{.value = label, .voxels = std::ssize(voxels)};
    for (const Index3& at : voxels) {
        const auto x = static_cast<std::int32_t>(at.x);
        mark.runs.push_back(
            {static_cast<std::int32_t>(at.z), static_cast<std::int32_t>(at.y), x, x + 1, label});
        mark.box = mark.box.united(Box::ofVoxel(at));
    }
    return mark;
}

/// Labels that came with no uncertainty are taken to be unsure of the cells beside their border.
void softenBorder(std::vector<float>& logits, const Size3& size) {
    std::vector<float> negated(logits.size());
    std::ranges::transform(logits, negated.begin(), std::negate());
    const Depths inside = depthsWhere(logits, 0, size, {1, 1, 1}),
                 outside = depthsWhere(negated, 0, size, {1, 1, 1});
    for (std::size_t cell = 0; cell < logits.size(); ++cell)
        logits[cell] = clamped(logits[cell], -outside[cell], inside[cell]);
}

}  // namespace

float marginOf(Label uncertainty) {
    static const std::array<float, 256> kMargins = [] {
        std::array<float, 256> margins{};
        for (std::size_t i = 0; i < margins.size(); ++i) {
            const float odds = 512 / std::max(static_cast<float>(i), 3.5F) - 1;
            margins[i] = sharedAsinh((odds - 1 / odds) / 2);  // its logarithm, the same on every CPU
        }
        return margins;
    }();
    return kMargins[std::min<Label>(uncertainty, 255)];
}

ProposedPart ProposedPart::of(const RunGroup& part, const LabelVolume& labels, const LabelVolume& uncertainty,
                              const Spacing& spacing, int edge, std::span<const Scribble> strokes) {
    const Label label = part.runs.front().value;
    const CellGrid grid{
        withMargin(part.box, spacing, kBoxMargin * part.radius(spacing), 2).intersected(labels.box()), edge};
    const bool hasUncertainty =
        uncertainty.size() == labels.size() && !uncertainty.heldBricks(part.box).empty();
    LabelVolume own(labels.size());
    paintRuns(own, part.runs, [](const Run& run) { return run.value; });
    const auto logitsOf = [&](const LabelVolume& volume, const auto& counts) {
        return grid.sample([&](const Box& row, std::span<float> out) {
            const std::vector<Label> ids = volume.read(row),
                                     uncertainties = hasUncertainty ? uncertainty.read(row)
                                                                    : std::vector<Label>(ids.size());
            for (std::size_t x = 0; x < ids.size(); ++x)
                out[x] = counts(ids[x]) ? marginOf(uncertainties[x]) : -marginOf(uncertainties[x]);
        });
    };
    std::vector<float> logits = logitsOf(own, [](Label id) { return id != kNoLabel; }),
                       others = logitsOf(labels, [label](Label id) { return id != kNoLabel && id != label; }),
                       sure = logits;
    std::vector<float> nearOwn(logits.size()), nearOthers(logits.size());
    for (const Scribble& stroke : strokes) {
        if (stroke.contradicted.empty() || !stroke.box.overlaps(grid.box)) continue;
        if (stroke.value != label && !stroke.contradicted.contains(label)) continue;
        raiseToNearness(
            stroke.value == label ? nearOthers : nearOwn, grid, stroke, spacing,
            kClearedRange * std::max(longestSide(stroke.box, spacing), 4 * std::ranges::min(spacing)));
    }
    constexpr float kInRange = 0.25F;
    for (std::size_t cell = 0; cell < logits.size(); ++cell) {
        sure[cell] = nearOwn[cell] > kInRange ? Estimate::kHopeless : sure[cell];
        others[cell] = nearOthers[cell] > kInRange ? Estimate::kHopeless : others[cell];
    }

    std::array<float, 3> steps{};
    for (int axis = 0; axis < 3; ++axis)
        steps[axis] = static_cast<float>(spacing[axis] / std::ranges::min(spacing) *
                                         static_cast<double>(grid.box.size()[axis]));
    const float least = clamped(std::ranges::max(logits) / 2, 0.0F, kSureLogit);
    const Depths depths = depthsWhere(sure, least, grid.size(), steps);
    const Index3 deepest = grid.size().indexAt(std::ranges::max_element(depths) - depths.begin());
    std::vector<Scribble> marks{ridgesOf(grid, sure, least, deepest, steps, label),
                                ridgesOf(grid, others, kSureLogit, deepest, steps, label == 1 ? 2 : 1)};
    if (!hasUncertainty) softenBorder(logits, grid.size());
    const std::array<const Scribble*, 1> core{&marks.front()};
    return {Estimate::asGiven(grid, std::move(logits), core), std::move(marks)};
}

}  // namespace limn
