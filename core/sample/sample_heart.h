#pragma once

#include "core/base/progress.h"
#include "core/volume/time_axis.h"

namespace limn {

/// A generated cine MR of one heartbeat, in thick short-axis slices. It starts at its fullest, and is the
/// same every time.
struct SampleHeart {
    /// The values of `truth`.
    static constexpr Label kRightVentricle = 1, kMuscle = 2, kLeftVentricle = 3;

    /// Any size covers the same part of the chest. Throws Cancelled.
    static SampleHeart make(int frames = 20, const Size3& size = {144, 128, 10},
                            const Progress& progress = {});

    TimeAxis time;
    std::shared_ptr<const ImagesInTime> images;
    /// Where the generator put each part.
    LabelsInTime truth;
};

}  // namespace limn
