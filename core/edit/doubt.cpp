#include "core/edit/doubt.h"

#include <algorithm>

namespace limn {
namespace {

constexpr std::size_t kRankedSlices = 12;
constexpr std::int64_t kNeighbourSlices = 2;

struct SliceDoubt {
    std::int64_t sum = 0;
    Label peak = 0;
    Index3 peakAt;
};

std::vector<Index3> ranked(std::vector<SliceDoubt> slices, int axis) {
    std::ranges::stable_sort(slices, std::greater{}, &SliceDoubt::sum);
    std::vector<Index3> places;
    for (const SliceDoubt& slice : slices) {
        if (slice.sum == 0 || places.size() == kRankedSlices) break;
        const auto neighbours = [&](const Index3& place) {
            return std::abs(place[axis] - slice.peakAt[axis]) <= kNeighbourSlices;
        };
        if (std::ranges::none_of(places, neighbours)) places.push_back(slice.peakAt);
    }
    return places;
}

}  // namespace

Doubt::Doubt(LabelVolume volume) : volume_(std::move(volume)) {
    std::array<std::vector<SliceDoubt>, 3> slices;
    for (int axis = 0; axis < 3; ++axis) slices[axis].resize(volume_.size()[axis]);
    for (std::int64_t number = 0; number < volume_.brickCount(); ++number) {
        const LabelVolume::BrickPtr& brick = volume_.brick(number);
        if (!brick) continue;
        const Box box = volume_.brickBox(number);
        forEachVoxel(box, [&](const Index3& voxel) {
            const Label doubt = brick->voxels[LabelVolume::kBrickSize.offsetOf(voxel - box.low)];
            if (doubt == 0) return;
            for (int axis = 0; axis < 3; ++axis) {
                SliceDoubt& slice = slices[axis][voxel[axis]];
                // Squared, so that a patch of real doubt outweighs the faint rim of a long, clear edge.
                slice.sum += std::int64_t{doubt} * doubt;
                if (doubt > slice.peak) slice = {slice.sum, doubt, voxel};
            }
        });
    }
    for (int axis = 0; axis < 3; ++axis) ranked_[axis] = ranked(std::move(slices[axis]), axis);
}

std::optional<Index3> Doubt::mostDoubtful(int axis, std::size_t rank) const {
    const std::vector<Index3>& places = ranked_.at(axis);
    if (places.empty()) return std::nullopt;
    return places[rank % places.size()];
}

}  // namespace limn
