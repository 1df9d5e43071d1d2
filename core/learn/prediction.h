#pragma once

#include "core/base/progress.h"
#include "core/compute/compute.h"
#include "core/edit/proposal.h"
#include "core/learn/edges.h"

namespace limn {

/// How little each label deserves trust, from 0 to 1: roughly, the share of a perfect Dice that it misses.
/// `found` is `chances` after the clean-up.
std::map<Label, double> doubtOfEach(const Shares& chances, const Shares& found, const WorkingCase& source,
                                    const Preparation& plan);

/// What a model makes of one case, with the help of the stroke network. The case's voxels need not outlive
/// it.
class Prediction {
public:
    /// `samples` are as for a WorkingCase. Throws InputError, BudgetError and Cancelled.
    Prediction(const Model& model, const Images& images, Compute& compute, const Progress& progress = {},
               std::span<const Intensities> samples = {});

    /// On the case's own grid, and with the model's ids. A model of objects gives each an id.
    const Proposal& proposal() const { return proposal_; }
    const LabelLayers& labels() const { return proposal_.labels; }
    /// The mean over its labels.
    double doubt() const { return proposal_.doubt.value(); }
    const RunReport& report() const { return report_; }

    /// The probability that a part of the case has this label, or, for kNoLabel, none. Any thread may call
    /// it. For a model of objects, label 1 is any object.
    Field chancesOf(Label id, const Box& part) const;

private:
    /// It must not outlive this.
    Chances chances() const;
    void findObjects(const ObjectKind& kind, const Geometry& study, const std::stop_token& stop);

    CaseGrid grid_;
    /// The model's own, in the order of the study's axes.
    Shares chances_;
    EdgeShifts shifts_;
    std::map<int, std::vector<Label>> layers_;
    Proposal proposal_;
    RunReport report_;
};

/// The Dice of each label that either has.
std::map<Label, double> diceOfEach(const LabelLayers& first, const LabelLayers& second);
/// 1 if there are no labels.
double meanOverLabels(const std::map<Label, double>& ofEach);

}  // namespace limn
