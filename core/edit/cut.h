#pragma once

#include "core/base/progress.h"
#include "core/edit/document.h"
#include "core/edit/polygon.h"

// Cutting labels right through, along a view's lines of sight.

namespace limn {

/// Where a view shows a point of the patient. Nothing if it lies behind the eye.
using Projection = std::function<std::optional<FlatPoint>(const WorldPoint&)>;
using Offcuts = std::map<Label, Mask>;

/// The outline of all that lies to the right of a line as it is drawn, on a screen whose v runs down. Empty
/// if the line has no length.
std::vector<FlatPoint> allRightOf(const FlatPoint& from, const FlatPoint& to);

/// The voxels of those labels whose centres are seen within an outline. Any thread may call it. Throws
/// Cancelled.
Offcuts seenWithin(const std::vector<FlatPoint>& outline, const Projection& project,
                   const LabelLayers& labels, const Geometry& grid, const std::set<Label>& ids,
                   const Progress& progress = {});

/// Erases them, as one undo step.
void cutAway(Document& document, const Offcuts& offcuts);

}  // namespace limn
