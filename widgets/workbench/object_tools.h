#pragma once

#include "widgets/views/drag.h"
#include "widgets/workbench/workbench.h"

// What the window does with objects. Calls need a kind of object.
namespace limn {

/// Each follows a line that is drawn across objects.
Drag splitDrag(Workbench& bench, const ViewPlane& plane);
Drag mergeDrag(Workbench& bench);
/// Picks the object at a point, or none. With `adding`, it joins or leaves those that are picked.
void pickAt(Scene& scene, const WorldPoint& at, bool adding);
/// Picks the object with the next higher or lower id, round the ends, and goes there.
void stepObject(Workbench& bench, int by);
void mergePicked(Workbench& bench);
void deletePicked(Workbench& bench);

}  // namespace limn
