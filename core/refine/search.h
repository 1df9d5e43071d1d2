#pragma once

#include "core/refine/evidence.h"
#include "core/refine/network_stage.h"
#include "core/refine/refiner.h"

// From strokes to evidence: which boxes the network is shown, and what is kept of its answers.

namespace limn {

/// In millimetres, between the centres of the outermost voxels.
double longestSide(const Box& box, const Spacing& spacing);

struct SearchInput {
    const Image& image;
    const LabelVolume& labels;
    const std::vector<Scribble>& strokes;
    const RefineSettings& settings;
    NetworkStage& network;
    /// How many scenes may be held at once. It affects memory and speed, never the result.
    int scenesAtOnce = 1;

    /// Where the evidence for strokes in this box may lie.
    Box limitAround(const Box& strokesBox) const;
    /// A box's longest side in millimetres, or that of a small box if it is smaller.
    double lengthOf(const Box& box) const;
    /// The box with a margin in millimetres, and a further one in voxels.
    Box padded(const Box& box, double millimetres, std::int64_t voxels = 0) const;
    /// The image and marks of a box, with no belief and not yet summarised.
    CellScene sceneOf(const Box& box, Label label) const;
};

struct Finding {
    Evidence evidence;
    /// The strokes that it accounts for.
    std::vector<const Scribble*> strokes;
    /// Nothing outside this box affected it.
    Box examined;
};

/// The voxels that repairs() looks at.
Box repairRange(const Scribble& stroke, const Spacing& spacing);

/// Whether a stroke corrects labels that are there, as opposed to marking a new object.
bool repairs(const Scribble& stroke, const LabelVolume& labels, const Spacing& spacing);

/// Finds the object that `seed` marks. Those of the `candidates` that lie on it or close by are counted in.
Finding findObject(const SearchInput& input, const Scribble& seed, std::vector<const Scribble*> candidates);

/// Finds the gap or the leak that a stroke runs through.
Finding findRepair(const SearchInput& input, const Scribble& stroke);

}  // namespace limn
