#include "core/refine/crf/rough.h"

#include <algorithm>

#include "core/base/parallel.h"

namespace limn {
namespace {

Between between(const Patch& patch, int axis, std::int64_t voxel) {
    return Between::of(voxel - patch.box.low[axis],
                       static_cast<float>(patch.edge) / static_cast<float>(patch.box.size()[axis]),
                       patch.edge);
}

/// Calls offer(voxel, logit) for each voxel of `part` in which the patch has a say and a positive logit.
template <typename Offer>
void forEachClaim(const Patch& patch, const Box& part, const Offer& offer) {
    if (part.empty()) return;
    const Size3 grid{patch.edge, patch.edge, patch.edge};
    const DeviceSpan<const std::int16_t> cells{patch.cells.data(), std::ssize(patch.cells)};
    std::vector<Between> across;
    for (std::int64_t x = part.low.x; x < part.high.x; ++x) across.push_back(between(patch, 0, x));
    std::vector<float> line(patch.edge);
    forEachRow(part, [&](const Index3& first) {
        const Between y = between(patch, 1, first.y), z = between(patch, 2, first.z);
        bool claims = false;
        for (std::int64_t x = across.front().low; x <= across.back().high; ++x) {
            line[x] = interpolateAcross(cells, grid, x, y, z);
            claims = claims || line[x] > 0;
        }
        if (!claims) return;
        const std::int16_t* heard = cells.range(grid.offsetOf({0, y.nearest(), z.nearest()}), grid.x);
        for (std::int64_t x = 0; x < std::ssize(across); ++x) {
            const Between& at = across[x];
            const float logit = at.mix(line[at.low], line[at.high]);
            if (logit > 0 && (heard[at.nearest()] & 1) != 0) offer(first + Index3{x, 0, 0}, logit);
        }
    });
}

}  // namespace

void decideRoughly(LabelVolume& labels, const Box& box, std::span<const LabelLogits* const> labelLogits) {
    const LabelVolume before = labels;
    const std::vector<std::int64_t> numbers = labels.bricksTouching(box);
    parallelEach(std::ssize(numbers), [&](std::int64_t i) {
        const Box part = before.brickBox(numbers[i]).intersected(box);
        const std::vector<Label> present = before.read(part);
        std::vector<Label> winners = present;
        std::vector<float> best(present.size());
        for (const LabelLogits* one : labelLogits) {
            for (const Patch& patch : one->patches) {
                forEachClaim(patch, patch.part.intersected(part), [&](const Index3& voxel, float logit) {
                    const std::int64_t at = part.offsetOf(voxel);
                    if (logit <= best[at] ||
                        std::ranges::find(one->takesFrom, present[at]) == one->takesFrom.end())
                        return;
                    best[at] = logit;
                    winners[at] = one->label;
                });
            }
        }
        if (winners != present) labels.writeBrick(numbers[i], part, part, winners);
    });
}

}  // namespace limn
