#include "core/display/region_drag.h"

#include <algorithm>

namespace limn {

RegionDrag::RegionDrag(const Geometry& geometry, const std::optional<Box>& before, int sliceAxis,
                       const WorldPoint& start, double grip, Depth depth)
    : geometry_(geometry), box_(before && !before->empty() ? *before : geometry.box()) {
    const GridPoint at = geometry.toGrid(start);
    const std::array inPlane{(sliceAxis + 1) % 3, (sliceAxis + 2) % 3};
    bool beside = before.has_value();
    for (const int axis : inPlane) {
        const double spacing = geometry.spacing()[axis];
        const double fromLow = (at[axis] + 0.5 - static_cast<double>(box_.low[axis])) * spacing;
        const double fromHigh = (static_cast<double>(box_.high[axis]) - at[axis] - 0.5) * spacing;
        const double inside = std::min(fromLow, fromHigh);
        if (inside < -grip) beside = false;
        if (inside <= grip) anchors_[axis] = fromLow < fromHigh ? box_.high[axis] - 1 : box_.low[axis];
    }
    if (beside && (anchors_[inPlane[0]] || anchors_[inPlane[1]])) return;
    for (const int axis : inPlane) anchors_[axis] = voxelAlong(axis, start);
    if (depth == Depth::AsWide) middle_ = {sliceAxis, voxelAlong(sliceAxis, start)};
}

Box RegionDrag::boxAt(const WorldPoint& pointer) const {
    Box box = box_;
    for (int axis = 0; axis < 3; ++axis) {
        if (!anchors_[axis]) continue;
        box.low[axis] = std::min(*anchors_[axis], voxelAlong(axis, pointer));
        box.high[axis] = std::max(*anchors_[axis], voxelAlong(axis, pointer)) + 1;
    }
    if (!middle_) return box;
    const auto [across, slice] = *middle_;
    const auto side = [&](int axis) {
        return static_cast<double>(box.size()[axis]) * geometry_.spacing()[axis];
    };
    const double longer = std::max(side((across + 1) % 3), side((across + 2) % 3));
    const auto slices = static_cast<std::int64_t>(std::ceil(longer / 2 / geometry_.spacing()[across]));
    box.low[across] = slice - slices;
    box.high[across] = slice + slices + 1;
    return box.intersected(geometry_.box());
}

std::int64_t RegionDrag::voxelAlong(int axis, const WorldPoint& at) const {
    return std::clamp<std::int64_t>(std::llround(geometry_.toGrid(at)[axis]), 0, geometry_.size()[axis] - 1);
}

}  // namespace limn
