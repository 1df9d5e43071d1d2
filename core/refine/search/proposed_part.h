#pragma once

#include "core/refine/inputs/run_groups.h"
#include "core/refine/search/estimate.h"

namespace limn {

/// A voxel's lead over its second likeliest label, as a logit, given its uncertainty from 0 to 255.
float marginOf(Label uncertainty);

/// One connected part of a proposed label, as if strokes had found it.
struct ProposedPart {
    /// `uncertainty` may have no size. No mark is put near a stroke of the user's that contradicts it.
    static ProposedPart of(const RunGroup& part, const LabelVolume& labels, const LabelVolume& uncertainty,
                           const Spacing& spacing, int edge, std::span<const Scribble> strokes);

    /// A fitted box, with the proposal's logits.
    Estimate estimate;
    /// Strokes that a person might have drawn, on three slices through its deepest place. The first lies in
    /// the part, and has no voxel if it is contradicted throughout. The second lies in other labels.
    std::vector<Scribble> marks;
};

}  // namespace limn
