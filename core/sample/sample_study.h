#pragma once

#include <memory>
#include <string_view>

#include "core/base/progress.h"
#include "core/volume/image.h"
#include "core/volume/label_volume.h"

namespace limn {

/// A generated CT of an upper abdomen with contrast, in Hounsfield units. It is the same every time.
struct SampleStudy {
    /// The values of `truth`.
    static constexpr Label kLiver = 1, kSpleen = 2, kKidneys = 3, kAorta = 4, kLesion = 5;

    std::shared_ptr<const Image> image;
    /// Where the generator put each organ.
    LabelVolume truth;
};

/// Throws Cancelled.
SampleStudy makeSampleStudy(const Progress& progress = {});

/// Patient 0 is the sample study. The others differ in build, posture and contrast, and have coarser voxels.
SampleStudy makeSamplePatient(int patient, const Progress& progress = {});

}  // namespace limn
