#include "core/edit/takeover.h"

#include <algorithm>

#include "core/volume/overlap.h"

namespace limn {

std::optional<Takeover> takeoverBy(Label id, const LabelVolume& before, const LabelVolume& after,
                                   const std::optional<LabelVolume>& strokes) {
    constexpr std::int64_t kBorderShare = 50;
    LabelVolume changed(after.size());
    for (std::int64_t number = 0; number < after.brickCount(); ++number) {
        if (after.brick(number) != before.brick(number)) changed.setBrick(number, after.brick(number));
    }
    std::map<Label, std::int64_t> lost = sharedVoxels(only(changed, {id}), before);
    lost.erase(id);
    if (lost.empty()) return std::nullopt;

    Takeover taken{std::ranges::max_element(lost, {}, [](const auto& entry) { return entry.second; })->first};
    for (const auto& entry : lost) taken.voxels += entry.second;
    taken.labels = static_cast<int>(lost.size());
    if (!strokes || taken.voxels * kBorderShare >= after.census()[id].voxels) return taken;
    return sharedVoxels(only(*strokes, {id}), before).contains(taken.from) ? std::optional(taken)
                                                                           : std::nullopt;
}

}  // namespace limn
