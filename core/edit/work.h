#pragma once

#include <optional>

#include "core/refine/refiner.h"
#include "core/volume/label_set.h"

namespace limn {

/// What the user has made of a study. A copy is a cheap snapshot that another thread can read.
struct Work {
    /// No labels and no strokes.
    static Work blank(const Size3& size) { return {{}, LabelVolume(size), LabelVolume(size)}; }

    LabelSet labelSet;
    LabelVolume scribbles;
    /// The accepted labels, without the effect of the strokes.
    LabelVolume labels;
    RefineSettings settings;
    /// A coarse result has been accepted into `labels`.
    bool labelsAreCoarse = false;
    /// The extents that the user has chosen. Each lasts as long as its voxel is scribbled.
    std::vector<SizeHint> hints;

    bool operator==(const Work&) const = default;
};

/// Work, with the labels that follow from exactly its strokes: all that saving or exporting needs.
struct SettledWork {
    Work work;
    /// What is on screen: the accepted labels with the live result.
    LabelVolume shown;
    /// Some of `shown` was refined at a lower resolution. Whoever writes it must say so.
    bool coarse = false;
    /// For Document::markSaved().
    std::uint64_t edit = 0;
};

}  // namespace limn
