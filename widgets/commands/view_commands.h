#pragma once

#include "widgets/commands/actions.h"
#include "widgets/views/view_grid.h"

namespace limn {

struct ViewActions {
    /// The automatic window, then the presets.
    QList<QAction*> windows;
    QAction *overlay, *uncertainty;
    /// Empty as yet.
    QMenu* planes;
};

ViewActions addViewCommands(const Actions& actions, QMenu& menu, ViewGrid& views);

}  // namespace limn
