#include "core/refine/search/detail.h"

#include <algorithm>

namespace limn {
namespace {

/// With more voxels than this to a cell along an axis, detail doubles the cells along it.
constexpr double kCoarseCell = 2.5;

Patch heardPatch(const CellGrid& grid, std::span<const float> logits, const Box& within) {
    std::vector<std::uint8_t> heard(logits.size());
    std::ranges::transform(logits, heard.begin(), [](float logit) { return logit > Estimate::kHopeless; });
    return patchOf(grid, logits, heard, within);
}

}  // namespace

Patch plainPatch(const Estimate& estimate) {
    return heardPatch(estimate.grid, estimate.logits, estimate.grid.box);
}

std::vector<Patch> detailedPatches(const SearchInput& input, const Estimate& estimate, Label label) {
    const CellGrid& whole = estimate.grid;
    std::vector<Box> cores{whole.box};
    for (int axis = 0; axis < 3; ++axis) {
        if (static_cast<double>(whole.box.size()[axis]) <= kCoarseCell * whole.edge) continue;
        for (Box half : std::vector(cores)) {
            Box& lower = *std::ranges::find(cores, half);
            lower.high[axis] = half.low[axis] = (half.low[axis] + half.high[axis]) / 2;
            cores.push_back(half);
        }
    }
    if (cores.size() == 1) return {plainPatch(estimate)};

    const Size3 size = whole.box.size();
    const Index3 overlap{size.x / 14, size.y / 14, size.z / 14};
    std::vector<Patch> patches;
    for (const Box& core : cores) {
        if (!core.overlaps(estimate.shape.box())) continue;
        const CellGrid grid{core.grown(overlap).intersected(whole.box), whole.edge};
        const std::vector<float> guess = estimate.on(grid);
        NetworkInput scene = input.sceneOf(grid.box, label);
        scene.belief = beliefFrom(guess);
        input.network.show(scene);
        std::vector<float> logits = input.network.logits();
        std::ranges::transform(logits, guess, logits.begin(), [](float a, float b) { return (a + b) / 2; });
        patches.push_back(heardPatch(grid, logits, core));
    }
    return patches;
}

}  // namespace limn
