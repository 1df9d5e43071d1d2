#pragma once

#include <memory>
#include <vector>

#include "core/volume/image.h"
#include "core/volume/label_layers.h"

namespace limn {

/// What the volumes of one file are to each other. Channels share one set of labels.
enum class FramesAre : bool { Channels, TimePoints };

/// Which of a file's frames follow each other in time. Frames, time points and channels count from 0 here.
struct TimeAxis {
    int pointOf(int frame) const { return frame / stride % points; }
    int channelOf(int frame) const { return frame % stride + frame / stride / points * stride; }
    int frameOf(int point, int channel) const {
        return channel % stride + stride * (point + points * (channel / stride));
    }
    /// For points that follow each other evenly. A step that is no positive number changes nothing.
    void setStep(double step) {
        for (int point = 0; step > 0 && std::isfinite(step) && point < points; ++point)
            seconds.push_back(point * step);
    }

    /// 1 if the frames are only channels.
    int points = 1;
    /// The frames from one point to the next.
    int stride = 1;
    /// Of each point, from the first. Empty if the file does not say.
    std::vector<double> seconds;
};

/// One image at each time point, all on one grid.
using ImagesInTime = std::vector<std::shared_ptr<const Image>>;

struct FrameLabels {
    LabelLayers voxels;
    /// They came from another time point, and nobody has checked them.
    bool carried = false;

    /// Whether somebody stands behind them, so that they may be carried from and trained on.
    bool isDrawn() const { return !carried && !voxels.allZero(); }
    bool operator==(const FrameLabels&) const = default;
};

/// The labels of each time point. A case that has no time has one.
using LabelsInTime = std::vector<FrameLabels>;

/// Of all time points together.
inline Census censusOf(const LabelsInTime& frames) {
    Census all;
    for (const FrameLabels& frame : frames) {
        for (const auto& [id, extent] : frame.voxels.census())
            all[id] = {all[id].voxels + extent.voxels, all[id].box.united(extent.box)};
    }
    return all;
}

}  // namespace limn
