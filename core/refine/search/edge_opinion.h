#pragma once

#include "core/refine/search/proposed_part.h"
#include "core/refine/search/search.h"

// A learned model knows where a structure lies, and the stroke network where its edge is.

namespace limn {

/// The Dice that the stroke network reaches on a part that is known to be right, from marks in its middle.
double edgeDiceOf(NetworkStage& network, const ProposedPart& right);

/// Whether it does well enough on a label to be asked.
bool hasASay(double edgeDice);

struct EdgeOpinion {
    /// What to add to the logit of each of the part's cells.
    std::vector<float> shift;
    /// From 0 to 1: how much of the part it confirms, as far as it can be trusted to tell.
    double support = 1;
};

/// The stroke network has more of a say if it did well on finished cases, and if it finds something else
/// than the model did.
EdgeOpinion opinionOn(NetworkStage& network, const ProposedPart& part, double edgeDice);

}  // namespace limn
