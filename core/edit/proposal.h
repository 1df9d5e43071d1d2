#pragma once

#include "core/base/error.h"
#include "core/edit/work.h"

namespace limn {

/// Above this, a proposed label is more likely to need starting afresh than mending.
inline constexpr double kGreatDoubt = 0.4;

/// Labels that nobody has checked, whatever made them. Strokes are stronger evidence.
struct Proposal {
    /// From a source that says nothing of how far it can be trusted. `names` tells which ids are objects.
    static Proposal of(LabelLayers labels, const LabelSet& names = {},
                       std::optional<Uncertainty> uncertainty = {});

    LabelLayers labels;
    Uncertainty uncertainty;
    /// For each label that it has looked for. Objects have none, and are mended like any label.
    LabelTrusts trust;
    /// For its labels that the case has no name for.
    LabelSet names;
    /// Roughly, the share of a perfect Dice that it misses, if its source tells.
    std::optional<double> doubt;
    Warnings warnings;
};

/// Puts it in the place of the work's last proposal. Labels that the user has made, accepted or locked stay,
/// and so do the strokes. Throws InputError if the layers run out.
void takeProposal(Work& work, const Proposal& proposal);

/// The proposed labels of which a result has kept less than half.
std::set<Label> movedLabels(const Work& work, const LabelLayers& result);
/// Says so; empty if there are none.
std::string explainMoved(const std::set<Label>& moved, const LabelSet& names);

/// The first few of the labels whose doubt is great, from the worst on: "liver, spleen and 2 more". Empty if
/// there are none.
std::string doubtfulNames(const LabelTrusts& proposed, const LabelSet& names);

}  // namespace limn
