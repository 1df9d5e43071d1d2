#pragma once

#include "widgets/commands/actions.h"
#include "widgets/workbench/toolbox.h"

namespace limn {

struct EditActions {
    QAction *undo, *redo, *accept;
};

EditActions addEditCommands(const Actions& actions, QMenu& menu, Toolbox& toolbox);

/// Returns the tools in groups: prompts, strokes, direct edits, aids, cuts, those that turn the views, and
/// those for objects.
QList<QList<QAction*>> addToolCommands(const Actions& actions, QMenu& menu, Toolbox& toolbox);

}  // namespace limn
