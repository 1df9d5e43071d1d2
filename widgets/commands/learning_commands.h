#pragma once

#include "widgets/commands/actions.h"

namespace limn {

/// Taking a model in, passing it on, and naming the user's own. `command` is the one in the settings, and
/// must outlive the menu.
void addLearningCommands(const Actions& actions, QMenu& menu, QString& command,
                         const std::function<void()>& commandChanged);

}  // namespace limn
