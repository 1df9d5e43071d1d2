#pragma once

#include "widgets/views/drag.h"
#include "widgets/workbench/workbench.h"

// Aligning the views, and cutting along them. Calls need a session.
namespace limn {

/// Takes two points: the ends of a drag, or two clicks on any slices. `first` keeps one between clicks, and
/// must outlive the drag.
Drag alignDrag(Workbench& bench, const Pointer& start, std::optional<WorldPoint>& first);
/// Throws InputError if the label has no length.
void alignWithLabel(Workbench& bench, Label id);

/// Erases what is seen of those labels within an outline, once they are up to date, and says how much.
void cutLabels(Workbench& bench, const std::set<Label>& ids, const std::vector<FlatPoint>& outline,
               const Projection& project);

}  // namespace limn
