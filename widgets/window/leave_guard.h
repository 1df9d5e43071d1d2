#pragma once

#include "widgets/commands/export_commands.h"

namespace limn {

class WorkListPanel;

/// Stands between unsaved work and whatever would end its session.
class LeaveGuard {
public:
    LeaveGuard(const Actions& actions, const ExportCommands& exports, WorkListPanel& workList)
        : actions_(actions), exports_(exports), workList_(workList) {}

    /// Calls back once the session may go: at once if nothing is unsaved. A work list's case is saved without
    /// a question.
    void leave(const std::function<void()>& then);

private:
    const Actions& actions_;
    const ExportCommands& exports_;
    WorkListPanel& workList_;
};

}  // namespace limn
