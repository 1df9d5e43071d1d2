#pragma once

#include <optional>

#include "core/volume/index.h"

namespace limn {

struct RefineSettings {
    /// Each of the three factors scales a default that suits the study, and lies within these limits.
    static constexpr double kLeastFactor = 0.25, kGreatestFactor = 4;

    /// How strongly neighbouring voxels are drawn to one label.
    double smoothness = 1;
    /// How faint an edge in the image still separates neighbours.
    double edgeSensitivity = 1;
    /// How far from its strokes a label may spread.
    double reach = 1;
    bool crf = true;
    /// Outside this box, only scribbled voxels change.
    std::optional<Box> region;

    bool operator==(const RefineSettings&) const = default;
};

}  // namespace limn
