#pragma once

#include "core/base/progress.h"
#include "core/edit/proposal.h"

// Calls throw InputError, BudgetError and Cancelled. Any thread may make them.

namespace limn {

/// A case in time, as it stands.
struct CarryRequest {
    /// The first is the study's, and must change with time. A label is followed in the one that it is found
    /// in, or else in its clearestImage().
    std::vector<CaseImage> images;
    LabelsInTime frames;
    LabelSet names;
    RefineSettings settings;
};

struct Carried {
    /// By time point.
    std::map<int, Proposal> frames;
    Warnings warnings;
};

/// Labels for each time point that is not drawn, from the nearest drawn ones before and after it.
Carried carryInTime(const CarryRequest& request, Compute& compute, const Progress& progress = {});

/// The labels of another scan, which has been brought onto the target's grid and roughly lines up with it.
Proposal carryBetween(const std::shared_ptr<const Image>& source, const LabelLayers& labels,
                      const LabelSet& names, const Image& target, Compute& compute,
                      const Progress& progress = {});

}  // namespace limn
