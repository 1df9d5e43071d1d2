#pragma once

#include "core/refine/crf/label_logits.h"
#include "core/refine/inputs/extents.h"
#include "core/refine/inputs/run_groups.h"
#include "core/refine/inputs/settings.h"
#include "core/refine/inputs/trust.h"
#include "core/refine/network/cell_grid.h"
#include "core/refine/network/network_stage.h"

// From strokes to logits: which boxes the network is shown, and what is kept of its answers.

namespace limn {

/// In millimetres, between the centres of the outermost voxels.
double longestSide(const Box& box, const Spacing& spacing);

/// From the middle of a stroke's box, in millimetres.
double distanceOf(const Scribble& stroke, const GridPoint& from, const Spacing& spacing);
/// The box with a margin in millimetres, and a further one in voxels.
Box withMargin(const Box& box, const Spacing& spacing, double millimetres, std::int64_t voxels);

/// A sketch is a result that follows the pen: it takes one estimate, and adds no detail.
enum class Pace : std::uint8_t { Final, Sketch };

struct Answer;
using Answers = std::vector<std::shared_ptr<const Answer>>;

struct SearchInput {
    Spacing spacing;
    const LabelVolume& labels;
    const std::vector<Scribble>& strokes;
    const RefineSettings& settings;
    NetworkStage& network;
    std::span<const SizeHint> hints;
    Pace pace = Pace::Final;
    /// Gets each new answer at once, so that a search which is stopped has not run in vain.
    Answers* answers = nullptr;

    /// Where the logits for strokes in this box may lie.
    Box limitAround(const Box& strokesBox, double leastVoxels = 0) const;
    /// A box's longest side in millimetres, or that of a small box if it is smaller.
    double lengthOf(const Box& box) const;
    /// A dot says nothing of its structure's size, where a stroke is about as long as the structure is wide.
    bool isClick(const Scribble& stroke) const;
    Box padded(const Box& box, double millimetres, std::int64_t voxels = 0) const;
    /// The marks of a box, with no belief.
    NetworkInput sceneOf(const Box& box, Label label) const;
};

/// What earlier searches leave for the next. Either part may be empty, or of another object.
struct WarmStart {
    /// Each saves finding it again, if it still holds.
    Answers answers;
    /// The box for a sketch.
    Box frame;
};

struct Finding {
    std::vector<LabelLogits> labelLogits;
    /// The strokes that it accounts for.
    std::vector<const Scribble*> strokes;
    /// Nothing outside this box affected it.
    Box examined;
    /// The box for a next estimate of the object. Empty for a repair.
    Box frame;
    /// An object's size.
    double voxels = 0;
    Extents extents;
    Answers answers;
};

/// `heard` is non-zero in the cells that have a say, and the patch covers no more than `within`.
Patch patchOf(const CellGrid& grid, std::span<const float> logits, std::span<const std::uint8_t> heard,
              const Box& within);

/// What a ring or a correction does depends on all of it, and on whether another stroke joins it.
Box withWholeStrokes(const Box& examined, const std::vector<Scribble>& strokes, Label label);

/// The voxels that repairs() looks at.
Box repairRange(const Scribble& stroke, const Spacing& spacing);

/// Whether a stroke corrects labels that are there, as opposed to marking a new object.
bool repairs(const Scribble& stroke, const LabelVolume& labels, const Spacing& spacing);

/// Finds the object that `anchor` marks. Those of the `candidates` that lie on it or close by are counted in.
Finding findObject(const SearchInput& input, const Scribble& anchor,
                   const std::vector<const Scribble*>& candidates, const WarmStart& warmStart);

/// Whether a stroke that repairs a proposed label bears on all of this part of it.
bool correctsPart(const Scribble& stroke, const RunGroup& part, const Spacing& spacing, int edge);

/// Finds what becomes of one part of a proposed label, given strokes that contradict it. `uncertainty` is the
/// proposal's.
Finding findFromProposal(const SearchInput& input, const RunGroup& part, const LabelVolume& uncertainty,
                         const LabelTrust& trust, const WarmStart& warmStart);

/// Finds the gap or the leak that a stroke runs through.
Finding findRepair(const SearchInput& input, const Scribble& stroke);

}  // namespace limn
