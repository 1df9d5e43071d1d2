#include "widgets/commands/actions.h"

#include <QDir>

#include "widgets/common/theme.h"

namespace limn {

QAction* Actions::add(QMenu& menu, const Command& command, std::function<void()> run) const {
    QAction* action = menu.addAction(command.text);
    action->setObjectName(command.id);
    if (!command.icon.isEmpty()) action->setIcon(icon(command.icon));
    QList<QKeySequence> keys;
    for (const QString& key : command.keys) keys << QKeySequence(key);
    action->setShortcuts(keys);

    QString tip = action->iconText().remove("…");
    if (!keys.isEmpty()) tip += "  (" + keys.front().toString(QKeySequence::NativeText) + ')';
    action->setToolTip(command.tip.isEmpty() ? tip : tip + '\n' + command.tip);

    QObject::connect(action, &QAction::triggered, &window, [&tasks = bench.tasks(), run = std::move(run)] {
        tasks.withdrawRefusals();
        tasks.attempt(run);
    });
    if (command.needsStudy) {
        action->setEnabled(bench.session() != nullptr);
        QObject::connect(&bench, &Workbench::sessionChanged, action,
                         [action](const Session* session) { action->setEnabled(session != nullptr); });
    }
    return action;
}

std::filesystem::path Actions::folderToExportTo() const {
    const std::filesystem::path& list = bench.session()->origin().ticket.folder;
    return list.empty() ? folder() : list.parent_path();
}

std::filesystem::path Actions::folder() const {
    if (bench.session() && !bench.session()->study().path.empty())
        return bench.session()->study().path.parent_path();
    return QDir::current().filesystemAbsolutePath();
}

}  // namespace limn
