#include "core/edit/checked_slices.h"

#include <optional>

namespace limn {
namespace {

/// Takes back each change from `old` on a checked slice whose outcome(value), if it has one, would give a
/// voxel to the checked label or take one from it.
template <typename Outcome>
LabelVolume withoutOffences(const Vouched& vouched, LabelVolume changed, const LabelVolume& old,
                            const Outcome& outcome) {
    if (vouched.slices.empty()) return changed;
    for (const std::int64_t number : changed.bricksDifferingFrom(old)) {
        const Box brick = changed.brickBox(number);
        std::vector<Label> voxels, before, accepted;
        for (const CheckedSlice& checked : vouched.slices) {
            if (checked.slice < brick.low[checked.axis] || checked.slice >= brick.high[checked.axis])
                continue;
            if (voxels.empty()) {
                voxels = changed.read(brick);
                before = old.read(brick);
                accepted = vouched.labels.read(brick);
            }
            const bool ofObjects = vouched.names.objects() && vouched.names.objects()->id == checked.label;
            const auto concerns = [&](Label id) {
                return ofObjects ? vouched.names.isObject(id) : id == checked.label;
            };
            Box slice = brick;
            slice.low[checked.axis] = checked.slice;
            slice.high[checked.axis] = checked.slice + 1;
            forEachVoxel(slice, [&](const Index3& at) {
                const std::int64_t i = brick.offsetOf(at);
                const std::optional<Label> label = outcome(voxels[i]);
                if (label && label != accepted[i] && (concerns(*label) || concerns(accepted[i])))
                    voxels[i] = before[i];
            });
        }
        if (!voxels.empty()) changed.write(brick, voxels);
    }
    return changed;
}

}  // namespace

void keepChecksOf(CheckedSlices& checked, const std::set<Label>& labels) {
    std::erase_if(checked, [&](const CheckedSlice& one) { return !labels.contains(one.label); });
}

LabelVolume Vouched::heldIn(LabelVolume result) const {
    return withoutOffences(*this, std::move(result), labels, [](Label label) { return label; });
}

LabelVolume Vouched::allowedOf(LabelVolume strokes, const LabelVolume& old) const {
    return withoutOffences(*this, std::move(strokes), old, [](Label stroke) {
        return stroke == kNoLabel ? std::nullopt : std::optional(labelOfStroke(stroke));
    });
}

}  // namespace limn
