#pragma once

#include "core/base/progress.h"
#include "core/compute/compute.h"
#include "core/learn/working_case.h"

namespace limn {

/// How little a result deserves trust, from 0 to 1: roughly, the share of a perfect Dice that it misses.
/// `found` is `chances` after the clean-up.
double doubtOf(const Shares& chances, const Shares& found, const WorkingCase& source,
               const Preparation& plan);

/// Above this, a case is unlike the finished ones.
inline constexpr double kGreatDoubt = 0.4;

/// What a model makes of one case. The case's voxels need not outlive it.
class Proposal {
public:
    /// Throws InputError, BudgetError and Cancelled.
    Proposal(const Model& model, const Images& images, Compute& compute, const Progress& progress = {});

    /// On the case's own grid. A model of objects gives each an id.
    const LabelLayers& labels() const { return labels_; }
    /// 0 where a voxel's label is certain, to 255 where two are equally likely.
    const LabelVolume& uncertainty() const { return uncertainty_; }
    /// See doubtOf().
    double doubt() const { return doubt_; }
    const RunReport& report() const { return report_; }

    /// The probability that a part of the case has this label, or, for kNoLabel, none. Any thread may call
    /// it. For a model of objects, label 1 is any object.
    Field chancesOf(Label id, const Box& part) const;

private:
    void findObjects(const ObjectKind& kind, const Geometry& study, const std::stop_token& stop);
    void decide(const std::vector<Label>& ids, int layer, const std::stop_token& stop);

    CaseGrid grid_;
    /// In the order of the study's axes.
    Shares chances_;
    std::map<int, std::vector<Label>> layers_;
    LabelLayers labels_;
    LabelVolume uncertainty_;
    double doubt_ = 0;
    RunReport report_;
};

/// The Dice of each label that either has.
std::map<Label, double> diceOfEach(const LabelLayers& first, const LabelLayers& second);
/// 1 if there are no labels.
double meanDice(const std::map<Label, double>& ofEach);

}  // namespace limn
