#pragma once

#include <cmath>
#include "core/base/progress.h"
#include "core/volume/case_image.h"
#include "core/volume/label_layers.h"

namespace limn {

/// Of the finite values. All are NaN if there is none.
struct ValueSummary {
    double mean, deviation, least, greatest;
    /// Only a PET has one. See Uptake.
    double peak = NAN;
    /// Only a dose has these: the value that 95% of the voxels get at least, and the share of them that its
    /// grid reaches.
    double d95 = NAN, covered = NAN;
};

struct Measurement {
    Label id = kNoLabel;
    /// From 1, with the label's largest part first; 0 for the whole label.
    int part = 0;
    std::int64_t voxels = 0;
    /// See longestDiameter().
    double diameter = 0;
    /// Of mass.
    WorldPoint centre;
    /// One of its voxels, to look at.
    Index3 inside;
    /// For each image.
    std::vector<ValueSummary> values;
};

/// Parts are connected through faces, edges or corners.
using InParts = std::function<bool(Label)>;

/// One for each id that has voxels, or for each of its parts, in the order of the ids. There must be an
/// image, and all lie on the labels' grid. A PET's mean and greatest value are those of its own voxels.
/// Throws Cancelled.
std::vector<Measurement> measure(const LabelLayers& labels, const std::vector<CaseImage>& images,
                                 const InParts& inParts, const Progress& progress = {});

}  // namespace limn
