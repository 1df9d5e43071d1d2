#pragma once

#include "widgets/commands/actions.h"
#include "widgets/workbench/toolbox.h"

namespace limn {

struct ObjectActions {
    QAction *start, *previous, *next, *remove, *learn;
};

ObjectActions addObjectCommands(const Actions& actions, QMenu& menu, Toolbox& toolbox);

}  // namespace limn
