#pragma once

#include <memory>

#include "core/compute/workspace.h"
#include "core/kernels/resample.h"
#include "core/volume/image.h"

namespace limn {

/// From a sample of the image's distinct values, among which a fill value counts only once.
LevelScale levelScaleOf(const Image& image);

/// A study, as one job's device reads it. The levels are the same wherever they are worked out.
class StudyLevels {
public:
    /// A GPU is sent only the levels that it needs.
    StudyLevels(Device& device, const Image& image, const LevelScale& scale);
    /// A GPU keeps the whole study if its budget allows. Ends the running stage.
    StudyLevels(Workspace& workspace, const std::shared_ptr<const Image>& image, const LevelScale& scale);

    const Geometry& geometry() const { return geometry_; }
    /// For reading on the host.
    const Voxels& onHost() const { return host_; }

    /// Both throw std::logic_error for a box that leaves the study.
    void read(const Box& box, DeviceSpan<float> levels, Device::Timing timing) const;
    void resample(const Box& box, int edge, DeviceSpan<float> cells) const;

private:
    void requireInside(const Box& box) const;

    Device& device_;
    const Geometry& geometry_;
    Voxels host_;
    Voxels onDevice_;  // without bytes if the device has no copy
};

}  // namespace limn
