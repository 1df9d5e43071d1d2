#pragma once

#include <algorithm>
#include "core/base/progress.h"
#include "core/volume/geometry.h"
#include "core/volume/label_volume.h"

// The finishing tools. Each returns new labels for Document::applyFinishing(), can run on any thread, and
// throws Cancelled. A label gains only unlabelled voxels. Lengths are millimetres along the grid's axes.

namespace limn {

/// The label that a tool works on, and its layer.
struct FinishingTarget {
    LabelVolume labels;
    Geometry geometry;
    Label label = kNoLabel;
};

/// How far a label grows or shrinks on each of the patient's sides. Between two sides it is rounded as an
/// ellipse is.
struct Distances {
    Distances(double onEverySide = 0) { sides.fill(onEverySide); }  // NOLINT(google-explicit-constructor)

    bool areEqual() const { return std::ranges::count(sides, sides[0]) == std::ssize(sides); }
    double greatest() const { return std::ranges::max(sides); }

    /// Right, left, anterior, posterior, inferior, superior: down and up each axis of LPS.
    std::array<double, 6> sides;
};

/// Islands are connected through faces, edges or corners.
LabelVolume keepLargestIsland(const FinishingTarget& target, const Progress& progress = {});
LabelVolume dropSmallIslands(const FinishingTarget& target, std::int64_t leastVoxels,
                             const Progress& progress = {});
/// Fills the cavities that the label encloses: in 3D, or in the plane if the label lies in one slice.
LabelVolume fillHoles(const FinishingTarget& target, const Progress& progress = {});

/// A thick voxel counts as the block that it is, so the label reaches the slice that the distance comes
/// nearest to. Distances that differ follow the patient's axes, however the grid lies; past 100 voxels they
/// throw InputError.
LabelVolume grow(const FinishingTarget& target, const Distances& millimetres, const Progress& progress = {});
/// The study's edge does not count as the label's.
LabelVolume shrink(const FinishingTarget& target, const Distances& millimetres,
                   const Progress& progress = {});
/// Rounds off bumps and dents, with a Gaussian of this standard deviation. The label keeps its volume.
LabelVolume smooth(const FinishingTarget& target, double millimetres, const Progress& progress = {});

/// A layer with just the label `as`: the target grown by a distance, whatever other labels lie there.
LabelVolume margin(const FinishingTarget& target, const Distances& millimetres, Label as,
                   const Progress& progress = {});

/// Gives all of the label's voxels to another.
LabelVolume merge(const FinishingTarget& target, Label into, const Progress& progress = {});

enum class Combination : std::uint8_t { Union, Intersection, Difference };
/// With `other`, which is a label or several from any layer. In a union, they give up the voxels that they
/// have in the target's layer.
LabelVolume combine(const FinishingTarget& target, Combination how, const LabelVolume& other,
                    const Progress& progress = {});

/// Blends the label's shape through the empty slices between those that have it, along the grid axis
/// on which they are the largest share.
LabelVolume fillBetweenSlices(const FinishingTarget& target, const Progress& progress = {});

}  // namespace limn
