#include "core/edit/uncertainty.h"

#include <algorithm>
#include <unordered_map>

namespace limn {
namespace {

constexpr std::size_t kRankedPlaces = 12;
/// Uncertainty is added up in cells of this edge. A place is a cube of 2×2×2 cells.
constexpr std::int64_t kCell = 4;
constexpr Index3 kPlace{2 * kCell, 2 * kCell, 2 * kCell};

/// By the offset of each place's middle corner.
std::unordered_map<std::int64_t, std::int64_t> uncertaintyOfPlaces(const LabelVolume& volume,
                                                                   const Size3& corners) {
    constexpr std::int64_t kAcross = LabelVolume::kBrickEdge / kCell;
    constexpr Size3 kCells{kAcross, kAcross, kAcross};
    std::unordered_map<std::int64_t, std::int64_t> sums;
    for (const std::int64_t number : volume.heldBricks()) {
        const BrickPtr& brick = volume.brick(number);
        std::array<std::int64_t, kCells.count()> cells{};
        forEachRow(Box::of(LabelVolume::kBrickSize), [&](const Index3& row) {
            const Brick::Code* uncertainties = &brick->codes[LabelVolume::kBrickSize.offsetOf(row)];
            std::int64_t* line = &cells[kCells.offsetOf({0, row.y / kCell, row.z / kCell})];
            for (std::int64_t x = 0; x < LabelVolume::kBrickEdge; ++x) line[x / kCell] += uncertainties[x];
        });
        const Index3 low = volume.brickBox(number).low, first{low.x / kCell, low.y / kCell, low.z / kCell};
        forEachVoxel(Box::of(kCells), [&](const Index3& cell) {
            if (const std::int64_t sum = cells[kCells.offsetOf(cell)]; sum > 0)
                forEachVoxel(Box::of({2, 2, 2}),
                             [&](const Index3& side) { sums[corners.offsetOf(first + cell + side)] += sum; });
        });
    }
    return sums;
}

/// The voxel with the most uncertainty round it.
Index3 heartOf(const LabelVolume& volume, const Box& place) {
    const Box around = place.grown({1, 1, 1}).intersected(volume.box());
    const std::vector<Label> uncertainties = volume.read(around);
    std::pair<std::int64_t, Index3> best;
    forEachVoxel(place.intersected(around), [&](const Index3& at) {
        std::int64_t sum = 0;
        forEachVoxel(Box::ofVoxel(at).grown({1, 1, 1}).intersected(around),
                     [&](const Index3& near) { sum += uncertainties[around.offsetOf(near)]; });
        if (sum *= uncertainties[around.offsetOf(at)]; sum > best.first) best = {sum, at};
    });
    return best.second;
}

}  // namespace

Uncertainty::Uncertainty(LabelVolume volume) : volume_(std::move(volume)) {
    const Size3 size = volume_.size(), corners{size.x / kCell + 2, size.y / kCell + 2, size.z / kCell + 2};
    std::vector<std::pair<std::int64_t, std::int64_t>> places;
    for (const auto& [offset, sum] : uncertaintyOfPlaces(volume_, corners)) places.emplace_back(sum, offset);
    std::ranges::make_heap(places);
    for (; !places.empty() && ranked_.size() < kRankedPlaces; places.pop_back()) {
        std::ranges::pop_heap(places);
        const Index3 corner = corners.indexAt(places.back().second),
                     low{(corner.x - 1) * kCell, (corner.y - 1) * kCell, (corner.z - 1) * kCell};
        const Box place{low, low + kPlace};
        if (std::ranges::none_of(ranked_,
                                 [&](const Index3& taken) { return place.grown(kPlace).contains(taken); }))
            ranked_.push_back(heartOf(volume_, place));
    }
}

std::optional<Index3> Uncertainty::mostUncertain(std::size_t rank) const {
    if (ranked_.empty()) return std::nullopt;
    return ranked_[rank % ranked_.size()];
}

}  // namespace limn
