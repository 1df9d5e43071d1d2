#include "core/crops/voxel_pool.h"

#include <numeric>

#include "core/base/parallel.h"
#include "core/base/progress.h"

namespace limn {
namespace {

constexpr std::int64_t kEdge = LabelVolume::kBrickEdge;
constexpr std::array<Label, kEdge> kZeroRow{};

/// 1 for each voxel of a brick's row that is in the pool.
using RowFlags = std::array<std::uint16_t, kEdge>;

std::int64_t countOf(const RowFlags& flags) {
    return std::accumulate(flags.begin(), flags.end(), 0);
}

std::int64_t labelledIn(const LabelVolume::BrickPtr& brick) {
    std::int64_t voxels = 0;
    if (brick) {
        for (const auto& [label, extent] : brick->census) voxels += extent.voxels;
    }
    return voxels;
}

}  // namespace

template <typename Visit>
void VoxelPool::scanRows(const LabelVolume::Brick* brick, const Box& box, const Visit& visit) const {
    const std::int64_t length = box.size().x;
    for (std::int64_t z = box.low.z; z < box.high.z; ++z) {
        for (std::int64_t y = box.low.y; y < box.high.y; ++y) {
            const Index3 row{box.low.x, y, z};
            const Label* held =
                brick ? &brick->voxels[LabelVolume::kBrickSize.offsetOf(row - box.low)] : kZeroRow.data();
            RowFlags flags;
            for (std::int64_t x = 0; x < kEdge; ++x) flags[x] = (held[x] == label_) != inverted_;
            std::fill(flags.begin() + length, flags.end(), 0);
            if (image_) {
                image_->visit([&](auto stored) {
                    const auto values = stored.subspan(image_->size().offsetOf(row), length);
                    for (std::int64_t x = 0; x < length; ++x)
                        flags[x] &= image_->rescale()(values[x]) > threshold_;
                });
            }
            if (!visit(row, flags)) return;
        }
    }
}

VoxelPool VoxelPool::labelled(const LabelVolume& labels) {
    VoxelPool pool(kNoLabel, true);
    for (std::int64_t number = 0; number < labels.brickCount(); ++number) {
        pool.add(labels, number, labelledIn(labels.brick(number)));
    }
    return pool;
}

VoxelPool VoxelPool::holding(const LabelVolume& labels, Label label) {
    VoxelPool pool(label, false);
    for (std::int64_t number = 0; number < labels.brickCount(); ++number) {
        const LabelVolume::BrickPtr& brick = labels.brick(number);
        if (label == kNoLabel) {
            pool.add(labels, number, labels.brickBox(number).count() - labelledIn(brick));
        } else if (brick && brick->census.contains(label)) {
            pool.add(labels, number, brick->census.at(label).voxels);
        }
    }
    return pool;
}

VoxelPool VoxelPool::unlabelledAbove(const LabelVolume& labels, std::shared_ptr<const Image> image,
                                     double threshold, const std::stop_token& stop) {
    VoxelPool pool(kNoLabel, false);
    pool.image_ = std::move(image);
    pool.threshold_ = threshold;
    std::vector<std::int64_t> counts(labels.brickCount());
    parallelEach(labels.brickCount(), [&](std::int64_t number) {
        throwIfStopped(stop);
        pool.scanRows(labels.brick(number).get(), labels.brickBox(number),
                      [&](const Index3&, const RowFlags& flags) {
                          counts[number] += countOf(flags);
                          return true;
                      });
    });
    for (std::int64_t number = 0; number < labels.brickCount(); ++number)
        pool.add(labels, number, counts[number]);
    return pool;
}

void VoxelPool::add(const LabelVolume& labels, std::int64_t number, std::int64_t voxels) {
    if (voxels > 0) bricks_.push_back({labels.brick(number), labels.brickBox(number), size() + voxels});
}

Index3 VoxelPool::voxel(std::int64_t rank) const {
    if (rank < 0 || rank >= size()) throw std::out_of_range("the pool has no such voxel");
    const auto entry = std::ranges::upper_bound(bricks_, rank, {}, &Entry::end);
    const std::int64_t before = entry == bricks_.begin() ? 0 : std::prev(entry)->end;
    rank -= before;
    if (entry->end - before == entry->box.count()) return entry->box.indexAt(rank);

    Index3 found;
    scanRows(entry->brick.get(), entry->box, [&](const Index3& row, const RowFlags& flags) {
        if (const std::int64_t inRow = countOf(flags); rank >= inRow) {
            rank -= inRow;
            return true;
        }
        std::int64_t x = 0;
        while (flags[x] == 0 || rank-- > 0) ++x;
        found = row + Index3{x, 0, 0};
        return false;
    });
    return found;
}

}  // namespace limn
