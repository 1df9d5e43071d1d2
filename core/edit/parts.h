#pragma once

#include "core/refine/inputs/runs.h"
#include "core/volume/label_set.h"

namespace limn {

/// Some voxels that belong together.
struct RunGroup {
    /// A voxel of the group, in the middle of its longest run near its centre.
    Index3 inside() const;

    Runs runs;
    std::int64_t voxels = 0;
};

/// Those of all the labels.
Runs labelledRuns(const LabelVolume& labels);
/// The connected parts of runs that have the same values. The largest comes first; equals in memory order.
std::vector<RunGroup> connectedParts(const Runs& runs, Touch touch);
/// Gives each part of each label an object's id, from the one after `last`. Parts are connected through
/// faces, edges or corners. Throws InputError if the ids run out.
LabelVolume numberedParts(const LabelVolume& labels, Label last = kNoLabel, const LabelSet& names = {});

}  // namespace limn
