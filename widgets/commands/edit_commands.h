#pragma once

#include "widgets/commands/actions.h"
#include "widgets/panels/label_list.h"

namespace limn {

struct EditActions {
    QAction *undo, *redo, *accept;
};

EditActions addEditCommands(const Actions& actions, QMenu& menu);

/// Returns the tools in groups: prompts, strokes, direct edits, the rest, and those for objects.
QList<QList<QAction*>> addToolCommands(const Actions& actions, QMenu& menu, Toolbox& toolbox);

LabelActions addLabelCommands(const Actions& actions, QMenu& menu, Toolbox& toolbox);

}  // namespace limn
