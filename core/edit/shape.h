#pragma once

#include <vector>

#include "core/edit/finishing.h"

namespace limn {

/// The voxels of one label within a box, as the finishing tools work on them.
struct Shape {
    /// The box round the label, widened by `margin` millimetres and a voxel as far as the study goes.
    /// It is empty if the label has no voxels.
    static Shape of(const FinishingTarget& target, double margin = 0);
    static Shape within(const FinishingTarget& target, const Box& box);

    /// The target's labels, with its label in this shape wherever no other label lies.
    LabelVolume appliedTo(const FinishingTarget& target, const Progress& progress) const;

    Box box;
    /// 1 or 0, in memory order.
    std::vector<std::uint8_t> inside;
};

/// For each voxel, the squared distance to the nearest one whose value in `voxels` is `value`; infinite if
/// there is none. Along each axis, those reach `overhang` beyond their centres, which is under half a step.
std::vector<float> squaredDistances(std::span<const std::uint8_t> voxels, std::uint8_t value,
                                    const Size3& size, const Spacing& spacing, const Progress& progress,
                                    const Spacing& overhang = {});

}  // namespace limn
