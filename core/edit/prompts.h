#pragma once

#include <span>

#include "core/edit/document.h"
#include "core/edit/fences.h"

// Clicks, boxes and loops. Each is one undo step, and leaves ordinary strokes, which can be seen and erased.

namespace limn {

/// A dot of the ink.
void click(Document& document, const Ink& ink, const WorldVector& planeNormal, const WorldPoint& at);

/// Marks the structure that an outline on one slice encloses: a background stroke just outside the outline,
/// where that crosses no label or stroke, and a stroke of the label through the structure (see crossing.h).
/// Returns a voxel of the structure, or nothing if the outline encloses no voxel.
///
/// A new object is looked for beside those that are there. But an outline that is centred on one marks that
/// one again if it goes round it, and otherwise a neighbour that it has swallowed.
std::optional<Index3> encircle(Document& document, Fences& fences, Label label,
                               const WorldVector& planeNormal, std::span<const WorldPoint> outline);

/// The same for voxels that enclose the structure, or ring it, on one of the study's own slices. Each
/// separate piece is marked. If they fill a body, as a box in 3D does, a background stroke goes round each of
/// three slices through the structure.
std::optional<Index3> encircle(Document& document, Fences& fences, Label label, const Mask& area);

}  // namespace limn
