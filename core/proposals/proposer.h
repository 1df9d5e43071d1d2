#pragma once

#include "core/compute/compute.h"
#include "core/proposals/learning_record.h"
#include "core/proposals/own_model.h"
#include "core/session/work_list.h"

// Calls run in the background, and throw Error and Cancelled.

namespace limn {

/// A case that is open and has no work yet.
struct BlankCase {
    std::shared_ptr<const WorkList> list;
    std::size_t index = 0;
    Study study;
    std::vector<CaseImage> images;
    LabelSet labels;
};

struct ProposedLabels {
    LiveResult result;
    /// Only of labels that the case has no name for.
    LabelSet names;
    /// See doubtOf(). The user's own model gives none.
    std::optional<double> doubt;
    Warnings warnings;
};

/// From the user's own model, or else from the list's. Nothing if there is no model yet, or if the case came
/// with labels, be they empty. A copy is kept in the list's folder.
std::optional<ProposedLabels> proposeFor(const BlankCase& blank, const std::optional<OwnModel>& own,
                                         Compute& compute, const Progress& progress);

/// The Dice of the copy that was kept, which is then removed. Nothing if there is none. Objects count as one
/// label.
std::optional<double> scoreProposal(const LearningFiles& files, const std::string& name, const Study& study,
                                    const LabelLayers& finished);

}  // namespace limn
