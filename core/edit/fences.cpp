#include "core/edit/fences.h"

#include <algorithm>
#include <map>

namespace limn {

void Fences::add(Label label, Mask fence) {
    constexpr std::size_t kMostFences = 32;
    if (fence.runs().empty()) return;
    if (fences_.size() == kMostFences) fences_.pop_front();
    fences_.emplace_back(label, std::move(fence));
}

Mask Fences::open(Label label, const Mask& area, const LabelVolume& scribbles) {
    const auto isGone = [&](const Index3& at) { return scribbles.at(at) != kBackgroundStroke; };
    const Box reach = area.box();
    Mask covered;
    std::vector<Mask> rests;
    for (const auto& [own, fence] : fences_) {
        if (own != label || !fence.box().overlaps(reach) || !fence.where(isGone).runs().empty()) continue;
        std::map<std::pair<std::int64_t, std::int64_t>, std::vector<Box>> rows;
        for (const Box& run : fence.runs()) rows[{run.low.y, run.low.z}];
        for (const Box& run : area.runs()) {
            if (const auto row = rows.find({run.low.y, run.low.z}); row != rows.end())
                row->second.push_back(run);
        }
        bool isOpened = false;
        Mask rest = fence.where([&](const Index3& at) {
            if (std::ranges::none_of(rows[{at.y, at.z}], [&](const Box& run) { return run.contains(at); }))
                return true;
            covered.add(at);
            isOpened = true;
            return false;
        });
        if (isOpened) rests.push_back(std::move(rest));
    }
    for (Mask& rest : rests) add(label, std::move(rest));
    return covered;
}

}  // namespace limn
