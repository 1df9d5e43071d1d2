#pragma once

#include "core/base/progress.h"
#include "core/edit/proposal.h"

namespace limn {

enum class Consensus : std::uint8_t {
    /// A voxel has a label if more than half of the readers give it that.
    Majority,
    /// Readers count for more the better they agree with the outcome. Each label is weighed by itself, within
    /// the box round all that they have given it.
    Staple,
};

/// Of several readers' labels on one grid, which have the ids and layers of `names`. Where the readers
/// disagree, the proposal is uncertain. A voxel that most of them label, but differently, gets the likeliest
/// of those labels. Throws Cancelled.
Proposal consensusOf(std::span<const LabelLayers> readers, const LabelSet& names, Consensus how,
                     const Progress& progress = {});

}  // namespace limn
