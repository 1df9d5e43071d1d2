#include "core/edit/checked_slices.h"

#include <algorithm>
#include <optional>

namespace limn {
namespace {

bool concerns(const CheckedSlice& checked, const LabelSet& names, Label id) {
    return names.objects() && names.objects()->id == checked.label ? names.isObject(id) : id == checked.label;
}

Box partOf(Box box, const CheckedSlice& checked) {
    box.low[checked.axis] = checked.slice;
    box.high[checked.axis] = checked.slice + 1;
    return box;
}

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
            forEachVoxel(partOf(brick, checked), [&](const Index3& at) {
                const std::int64_t i = brick.offsetOf(at);
                const std::optional<Label> label = outcome(voxels[i]);
                if (label && label != accepted[i] &&
                    (concerns(checked, vouched.names, *label) ||
                     concerns(checked, vouched.names, accepted[i])))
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

void dropChangedChecks(CheckedSlices& checked, const LabelSet& names, const LabelLayers& before,
                       const LabelLayers& after) {
    std::erase_if(checked, [&](const CheckedSlice& one) {
        const int layer = names.describe(one.label).layer;
        const Box slice = partOf(Box::of(before.size()), one).intersected(Box::of(before.size()));
        return !std::ranges::equal(
            before[layer].read(slice), after[layer].read(slice), [&](Label was, Label is) {
                return was == is || (!concerns(one, names, was) && !concerns(one, names, is));
            });
    });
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
