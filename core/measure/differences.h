#pragma once

#include "core/base/progress.h"
#include "core/edit/parts.h"
#include "core/volume/geometry.h"
#include "core/volume/label_layers.h"

namespace limn {

/// Connected voxels of a layer where two sets of labels disagree in the same way. Each run's `value` is the
/// first set's, and `under` the second's.
struct Difference {
    Label ours() const { return voxels.runs.front().value; }
    Label theirs() const { return voxels.runs.front().under; }

    RunGroup voxels;
    int layer = 0;
};

/// The values of Differences::map.
inline constexpr Label kOnlyOurs = 1, kOnlyTheirs = 2, kOtherLabel = 3;

struct Differences {
    /// The largest first. A thick patch is one by itself, apart from the thin rim that joins it to others.
    std::vector<Difference> list;
    LabelVolume map;
};

/// Both have each label in the same layer. Throws Cancelled.
Differences differencesOf(const LabelLayers& ours, const LabelLayers& theirs, const Geometry& grid,
                          const Progress& progress = {});
/// The layer, with the second set's side of the difference.
LabelVolume withTheirs(LabelVolume layer, const Difference& difference);
/// Programs number objects as they please. Gives each of their objects the id of the one of ours that covers
/// more than half of the two, and any other an id that is free.
LabelLayers withOurObjectIds(const LabelLayers& theirs, const LabelLayers& ours, const LabelSet& names);

}  // namespace limn
