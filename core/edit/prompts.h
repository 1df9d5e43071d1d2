#pragma once

#include <span>

#include "core/edit/document.h"

// Clicks, boxes and loops. Each is one undo step, and leaves ordinary strokes, which can be seen and erased.

namespace limn {

/// A dot of the ink.
void click(Document& document, const Ink& ink, const WorldVector& planeNormal, const WorldPoint& at);

/// Marks the structure that an outline on one slice encloses: a background stroke just outside the outline,
/// where that crosses no label or stroke, and a stroke of the label through the structure (see crossing.h).
/// Returns a voxel of that stroke, or nothing if the outline encloses no voxel.
std::optional<Index3> encircle(Document& document, Label label, const WorldVector& planeNormal,
                               std::span<const WorldPoint> outline);

/// The same for voxels that enclose the structure, or ring it, on one of the study's own slices. If they fill
/// a body, as a box in 3D does, a background stroke goes round each of the three slices through that voxel.
std::optional<Index3> encircle(Document& document, Label label, const Mask& area);

/// The voxels within the study, and all that they ring if they lie on one of its slices.
Mask filledIn(const Geometry& geometry, const Mask& area);

}  // namespace limn
