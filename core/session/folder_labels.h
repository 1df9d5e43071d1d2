#pragma once

#include "core/base/error.h"
#include "core/volume/label_set.h"

namespace limn {

/// The label set that all cases of a folder share.
struct FolderLabels {
    /// Makes one case's changes, from `before` to `after`, beside those that other instances have made.
    Warnings change(const LabelSet& before, const LabelSet& after);

    LabelSet labels;
    /// Ids that a data set declares, or that a case has been saved with. They stay in the set, since a
    /// new label would get the id, and with it those cases' voxels.
    std::set<Label> used;
};

}  // namespace limn
