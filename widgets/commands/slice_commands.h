#pragma once

#include "widgets/commands/actions.h"
#include "widgets/views/view_grid.h"
#include "widgets/workbench/toolbox.h"

namespace limn {

/// For contouring slice by slice, in the view that was last used.
void addSliceCommands(const Actions& actions, QMenu& menu, Toolbox& toolbox, ViewGrid& views);

/// For the direction and the thickness of the slices.
void addPlaneCommands(const Actions& actions, QMenu& menu, Toolbox& toolbox);

}  // namespace limn
