#include "widgets/commands/actions.h"

#include <QDir>

#include "widgets/commands/menu_text.h"
#include "widgets/common/text.h"
#include "widgets/common/theme.h"
#include "widgets/dialogs/question.h"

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

void Actions::chooseOutput(const QString& title, const std::filesystem::path& suggestion,
                           std::span<const FileKind> kinds, Output output, const PathChosen& chosen) const {
    chooseFileToSave(
        window, title, suggestion, kinds, [self = *this, output, chosen](const std::filesystem::path& file) {
            Session* session = self.bench.session();
            const OutputGuard guard{session ? filesOf(session->study(), session->images())
                                            : std::vector<std::filesystem::path>()};
            self.bench.tasks().run(
                tr("Looking at %1").arg(toText(file.filename())),
                [=](const Progress&) { return guard.objectionTo(file, output); },
                [=](const std::optional<std::string>& objection) {
                    if (!objection) return chosen(file);
                    askToDestroy(
                        self.window, QString::fromStdString(*objection) + '.', toText(file),
                        {tr("Replace It"), [=] { self.bench.tasks().attempt([&] { chosen(file); }); }});
                });
        });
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

void keepUpdated(Workbench& bench, QObject* context, const std::function<void()>& update) {
    QObject::connect(&bench, &Workbench::sessionChanged, context, update);
    QObject::connect(&bench, &Workbench::documentChanged, context, update);
    update();
}

}  // namespace limn
