#pragma once

#include "widgets/commands/actions.h"
#include "widgets/views/view_grid.h"

namespace limn {

void addFigureCommand(const Actions& actions, QMenu& menu, ViewGrid& views);

}  // namespace limn
