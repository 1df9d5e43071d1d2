#include "core/io/labels/label_canvas.h"

#include <algorithm>

namespace limn {
namespace {

constexpr std::int64_t kEdge = LabelVolume::kBrickEdge;

Box brickFrom(const Index3& low, const Size3& size) {
    return Box{low, low + Index3{kEdge, kEdge, kEdge}}.intersected(Box::of(size));
}

}  // namespace

Label* LabelCanvas::placeOf(const Index3& voxel) {
    if (!lastBox_.contains(voxel)) {
        lastBox_ = brickFrom(voxel - Index3{voxel.x % kEdge, voxel.y % kEdge, voxel.z % kEdge}, size_);
        lastBrick_ = bricks_.try_emplace(size_.offsetOf(lastBox_.low), lastBox_.count()).first->second.data();
    }
    return lastBrick_ + lastBox_.offsetOf(voxel);
}

void LabelCanvas::set(const Index3& voxel, Label label) {
    if (label != kNoLabel) *placeOf(voxel) = label;
}

void LabelCanvas::setRow(std::int64_t y, std::int64_t z, std::span<const Label> row) {
    constexpr std::array<Label, kEdge> kNothing{};
    for (std::int64_t x = 0; x < size_.x; x += kEdge) {
        const std::span<const Label> piece = row.subspan(x, std::min(kEdge, size_.x - x));
        if (!std::equal(piece.begin(), piece.end(), kNothing.begin()))
            std::ranges::copy(piece, placeOf({x, y, z}));
    }
}

LabelVolume LabelCanvas::finish() {
    LabelVolume labels(size_);
    lastBox_ = {};
    for (auto brick = bricks_.begin(); brick != bricks_.end(); brick = bricks_.erase(brick)) {
        labels.write(brickFrom(size_.indexAt(brick->first), size_), brick->second);
    }
    return labels;
}

}  // namespace limn
