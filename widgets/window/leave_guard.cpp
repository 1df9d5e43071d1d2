#include "widgets/window/leave_guard.h"

#include "widgets/dialogs/question.h"
#include "widgets/worklist/work_list_panel.h"

namespace limn {

void LeaveGuard::leave(const std::function<void()>& then) {
    Workbench& bench = actions_.bench;
    if (bench.session()) bench.document().endGesture();
    if (!bench.session() || !bench.document().hasUnsavedWork()) {
        then();
        return;
    }
    if (workList_.holdsSession()) {
        workList_.saveThen(then);
        return;
    }
    const auto again = [this, then] { leave(then); };

    std::vector<Notice::Choice> choices{
        {QMenu::tr("Export…"), bench.forSession([this, again](Session&) { exports_.exportLabels(again); })}};
    QString detail = QMenu::tr("Export the labels, or they will be lost.");
    if (bench.session()->journal().status().failure.empty()) {
        detail = QMenu::tr("If you keep it, Limn offers it back the next time, with its strokes.");
        choices.push_back({QMenu::tr("Keep for Later"), bench.forSession([then](Session&) { then(); })});
    }
    choices.push_back({QMenu::tr("Discard"), bench.forSession([then](Session& session) {
                           session.journal().discard();
                           then();
                       })});
    ask(actions_.window,
        QMenu::tr("There is unsaved work on %1.").arg(QString::fromStdString(bench.session()->study().name)),
        detail, choices);
}

}  // namespace limn
