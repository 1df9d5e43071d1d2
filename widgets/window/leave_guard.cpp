#include "widgets/window/leave_guard.h"

#include "widgets/dialogs/question.h"

namespace limn {

void askAboutUnsavedWork(const Actions& actions, const ExportCommands& exports,
                         const std::function<void()>& then) {
    Workbench& bench = actions.bench;
    const auto again = [&bench, then] { bench.cases().leave(then); };
    std::vector<Notice::Choice> choices{{QMenu::tr("Export…"), bench.forSession([&exports, again](Session&) {
                                             exports.exportLabels(again);
                                         })}};
    QString detail = QMenu::tr("Export the labels, or they will be lost.");
    if (bench.session()->journal().status().failure.empty()) {
        detail = QMenu::tr("If you keep it, Limn offers it back the next time, with its strokes.");
        choices.push_back({QMenu::tr("Keep for Later"), bench.forSession([then](Session&) { then(); })});
    }
    choices.push_back({QMenu::tr("Discard"), bench.forSession([then](Session& session) {
                           session.journal().discard();
                           then();
                       })});
    ask(actions.window,
        QMenu::tr("There is unsaved work on %1.").arg(QString::fromStdString(bench.session()->study().name)),
        detail, choices);
}

}  // namespace limn
