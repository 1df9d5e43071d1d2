#pragma once

#include "core/compute/workspace.h"
#include "core/crops/crop_sampler.h"

namespace limn {

/// The device buffers that crops are cut in: a box of the study, and room for the output. They are reused
/// from cut to cut, and last until the workspace's next stage.
/// Calls throw std::out_of_range for more than the buffers hold, and whatever the Device throws.
class CropStage {
public:
    struct Capacity {
        std::int64_t sourceVoxels = 0;
        std::int64_t outputVoxels = 0;
        std::int64_t crops = 1;

        std::int64_t bytes() const;
    };

    /// Throws BudgetError. The request must outlive the stage.
    CropStage(Workspace& workspace, const CropRequest& request, const Capacity& capacity);

    /// Brings a box of the study to the device. Cuts treat everything else as padding. Throws Cancelled.
    void load(const Box& source, const std::stop_token& stop = {});
    /// Cuts whole crops into the output, one after the other.
    void cut(std::span<const CropMap> maps);
    /// Cuts `voxels` voxels of one crop, from `first` on in memory order, into the start of the output.
    void cutPart(const CropMap& map, std::int64_t first, std::int64_t voxels);
    /// Copies the output from its voxel `first` on.
    void download(std::int64_t first, std::span<float> image, std::span<Label> labels);

private:
    struct Buffers {
        DeviceSpan<float> sourceImage, image;
        DeviceSpan<Label> sourceLabels, labels;
        DeviceSpan<CropMap> maps;

        static Buffers lay(Arena& arena, const Capacity& capacity);
    };

    void launch(std::span<const CropMap> maps, std::int64_t first, std::int64_t voxels);

    Device& device_;
    const CropRequest& request_;
    Buffers buffers_;
    Box source_;
};

}  // namespace limn
