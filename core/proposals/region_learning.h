#pragma once

#include "core/proposals/learning_rounds.h"
#include "core/proposals/model_images.h"

namespace limn {

/// A case whose objects are all labelled in one box.
struct FinishedRegion {
    /// Throws InputError if the box holds too few objects to learn from.
    FinishedRegion(Study first, std::vector<CaseImage> all, const LabelLayers& labels, const LabelSet& names,
                   const Box& finished);

    /// Learns from the box in a process of its own, and finds objects in the whole case. Throws Error and
    /// Cancelled.
    LabelVolume findObjects(RoundSettings settings, Compute& compute, const Progress& progress) const;

    Study study;
    std::vector<CaseImage> images;
    LabelVolume objects;
    Box box;
};

}  // namespace limn
