#pragma once

#include "widgets/commands/export_commands.h"
#include "widgets/panels/label_list.h"
#include "widgets/views/view_grid.h"

namespace limn {

LabelActions addLabelCommands(const Actions& actions, QMenu& menu, Toolbox& toolbox, const ViewGrid& views,
                              const ExportCommands& exports);

}  // namespace limn
