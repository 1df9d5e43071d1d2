#pragma once

#include "widgets/commands/actions.h"
#include "widgets/panels/time_bar.h"

namespace limn {

/// Round the end, as a heartbeat goes. It does nothing in the middle of a stroke.
void stepFrame(Workbench& bench, int by);

TimeActions addTimeCommands(const Actions& actions, QMenu& menu);

}  // namespace limn
