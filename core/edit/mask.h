#pragma once

#include <vector>

#include "core/volume/index.h"

namespace limn {

/// The voxels that a tool covers, as runs along x. Runs may overlap.
class Mask {
public:
    Mask() = default;
    explicit Mask(const Box& box) {
        forEachRow(box,
                   [&](const Index3& row) { runs_.push_back({row, {box.high.x, row.y + 1, row.z + 1}}); });
    }

    void add(const Index3& voxel) {
        if (!runs_.empty() && runs_.back().high == voxel + Index3{0, 1, 1}) {
            ++runs_.back().high.x;
        } else {
            runs_.push_back(Box::ofVoxel(voxel));
        }
    }
    const std::vector<Box>& runs() const { return runs_; }

    Box box() const {
        Box all;
        for (const Box& run : runs_) all = all.united(run);
        return all;
    }
    Mask within(const Box& box) const {
        Mask part;
        for (const Box& run : runs_) {
            if (run.overlaps(box)) part.runs_.push_back(run.intersected(box));
        }
        return part;
    }
    /// The voxels for which keeps(voxel) holds.
    template <typename Keeps>
    Mask where(const Keeps& keeps) const {
        Mask part;
        for (const Box& run : runs_) {
            forEachVoxel(run, [&](const Index3& at) {
                if (keeps(at)) part.add(at);
            });
        }
        return part;
    }

private:
    std::vector<Box> runs_;
};

}  // namespace limn
