#pragma once

#include "widgets/commands/export_commands.h"

namespace limn {

/// Asks what is to become of work that no list will save. Calls back if the session may then go.
void askAboutUnsavedWork(const Actions& actions, const ExportCommands& exports,
                         const std::function<void()>& then);

}  // namespace limn
