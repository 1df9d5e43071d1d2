#pragma once

#include <memory>
#include <optional>
#include <stop_token>
#include <vector>

#include "core/volume/image.h"
#include "core/volume/label_volume.h"

namespace limn {

/// A set of voxels that centres are drawn from. It keeps a count for each brick, not a list of its voxels.
class VoxelPool {
public:
    /// The voxels that have any label.
    static VoxelPool labelled(const LabelVolume& labels);
    /// The voxels that hold `label`, which may be kNoLabel.
    static VoxelPool holding(const LabelVolume& labels, Label label);
    /// The unlabelled voxels whose value is above `threshold`. Reads the whole image. Throws Cancelled.
    static VoxelPool unlabelledAbove(const LabelVolume& labels, std::shared_ptr<const Image> image,
                                     double threshold, const std::stop_token& stop);

    std::int64_t size() const { return bricks_.empty() ? 0 : bricks_.back().end; }
    /// A different voxel for each rank below size(). Throws std::out_of_range.
    Index3 voxel(std::int64_t rank) const;

private:
    struct Entry {
        LabelVolume::BrickPtr brick;
        Box box;
        /// The size of the pool up to and with this brick.
        std::int64_t end;
    };

    VoxelPool(Label label, bool inverted) : label_(label), inverted_(inverted) {}

    void add(const LabelVolume& labels, std::int64_t number, std::int64_t voxels);
    /// Calls visit(first voxel, flags) for each row of a brick, until it returns false.
    template <typename Visit>
    void scanRows(const LabelVolume::Brick* brick, const Box& box, const Visit& visit) const;

    Label label_;
    bool inverted_;
    std::shared_ptr<const Image> image_;
    double threshold_ = 0;
    std::vector<Entry> bricks_;
};

}  // namespace limn
