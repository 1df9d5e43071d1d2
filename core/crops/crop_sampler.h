#pragma once

#include "core/base/error.h"
#include "core/crops/crop_placement.h"
#include "core/crops/crop_settings.h"
#include "core/crops/voxel_pool.h"

namespace limn {

/// An immutable snapshot of everything that the crops depend on.
struct CropRequest {
    std::shared_ptr<const Image> image;
    LabelVolume labels;
    CropSettings settings;
};

/// Draws the crops' places. Each depends only on the request and its own number, so raising the count keeps
/// the earlier crops. Any number of threads may use it.
class CropSampler {
public:
    /// Throws InputError for unusable settings, or if no voxel can be a centre; and Cancelled.
    explicit CropSampler(CropRequest request, const std::stop_token& stop = {});

    const CropRequest& request() const { return request_; }
    /// Names the sets of voxels that were asked for, and are empty.
    const Warnings& warnings() const { return warnings_; }

    CropPlacement place(std::int64_t number) const;

private:
    struct Choice {
        VoxelPool pool;
        bool positive;
        /// The sum of the ratios up to and with this one.
        double end;
    };

    void choosePositiveOrNegative(const std::stop_token& stop);
    void chooseByLabel(const std::stop_token& stop);
    VoxelPool unlabelled(const std::stop_token& stop) const;
    std::string noUnlabelledVoxel() const;
    void offer(VoxelPool pool, bool positive, double ratio);
    void layTargetGrid();

    CropRequest request_;
    std::vector<Choice> choices_;
    Warnings warnings_;
    /// The grid of the target spacing: its size, and its voxels' edges in voxels of the study.
    Size3 gridSize_;
    Spacing gridStep_{1, 1, 1};
};

}  // namespace limn
