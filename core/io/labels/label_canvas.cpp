#include "core/io/labels/label_canvas.h"

#include <algorithm>
#include <numeric>

#include "core/io/text.h"

namespace limn {
namespace {

constexpr std::int64_t kEdge = LabelVolume::kBrickEdge;
constexpr std::size_t kIds = std::size_t{1} << 16;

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

LabelVolume flatten(const Size3& size, const std::vector<LabelVolume>& layers, Warnings& warnings) {
    std::vector<std::int64_t> voxelsOf(kIds);
    for (const LabelVolume& layer : layers) {
        for (const auto& [id, extent] : layer.census()) voxelsOf[id] += extent.voxels;
    }

    LabelVolume merged(size);
    std::int64_t overlapping = 0;
    for (std::int64_t number = 0; number < merged.brickCount(); ++number) {
        const Box box = merged.brickBox(number);
        std::vector<bool> contested;
        for (const LabelVolume& layer : layers) {
            if (!layer.brick(number)) continue;
            if (!merged.brick(number)) {
                merged.setBrick(number, layer.brick(number));
                continue;
            }
            std::vector<Label> held = merged.read(box);
            const std::vector<Label> more = layer.read(box);
            contested.resize(held.size());
            for (std::size_t i = 0; i < held.size(); ++i) {
                if (more[i] == kNoLabel) continue;
                if (held[i] != kNoLabel) contested[i] = true;
                if (held[i] == kNoLabel || voxelsOf[more[i]] <= voxelsOf[held[i]]) held[i] = more[i];
            }
            merged.write(box, held);
        }
        overlapping += std::ranges::count(contested, true);
    }
    if (overlapping > 0) {
        warnings.push_back("Segments overlap in " + counted(overlapping, "voxel") +
                           ". Each went to the smallest of its segments.");
    }
    return merged;
}

LabelVolume renumbered(const LabelVolume& labels, const std::map<Label, Label>& mapping) {
    std::vector<Label> table(kIds);
    std::iota(table.begin(), table.end(), kNoLabel);
    for (const auto& [from, to] : mapping) table[from] = to;

    LabelVolume result = labels;
    for (std::int64_t number = 0; number < labels.brickCount(); ++number) {
        const auto changes = [&](const auto& entry) { return table[entry.first] != entry.first; };
        if (!labels.brick(number) || std::ranges::none_of(labels.brick(number)->census, changes)) continue;
        std::vector<Label> voxels = labels.read(labels.brickBox(number));
        for (Label& voxel : voxels) voxel = table[voxel];
        result.write(labels.brickBox(number), voxels);
    }
    return result;
}

}  // namespace limn
