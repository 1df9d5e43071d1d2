#include "widgets/commands/learning_commands.h"

#include <QProcess>

#include "widgets/commands/menu_text.h"
#include "widgets/dialogs/file_dialogs.h"
#include "widgets/dialogs/form_dialogs.h"

namespace limn {
namespace {

/// Throws InputError.
std::optional<OwnModel> ownModelOf(const QString& command) {
    std::vector<std::string> words;
    for (const QString& word : QProcess::splitCommand(command)) words.push_back(word.toStdString());
    return words.empty() ? std::nullopt : std::optional<OwnModel>(std::move(words));
}

}  // namespace

void addLearningCommands(const Actions& actions, QMenu& menu, QString& command,
                         const std::function<void()>& commandChanged) {
    Workbench& bench = actions.bench;
    const auto hasList = [&bench] { return bench.cases().walker().list() != nullptr; };
    QAction* again = actions.add(menu,
                                 {.id = "proposeAgain",
                                  .text = tr("Propose A&gain"),
                                  .keys = {"Ctrl+Shift+P"},
                                  .tip = tr("With the newest model. Your strokes and your own labels stay.")},
                                 [&bench] { bench.learning().proposeAgain(); });
    QAction* keep =
        actions.add(menu,
                    {.id = "keepModel",
                     .text = tr("&Keep the Present Model"),
                     .tip = tr("Stop learning, and go on proposing with the model as it is"),
                     .needsStudy = false},
                    [&bench] { bench.learning().keepModel(!bench.learning().record().modelIsKept); });
    keep->setCheckable(true);
    const auto follow = [=, &bench] {
        again->setEnabled(bench.cases().walker().openIndex().has_value());
        keep->setEnabled(hasList() && !bench.learning().ownModel());
        keep->setChecked(bench.learning().record().modelIsKept);
    };
    follow();
    QObject::connect(&bench, &Workbench::learningChanged, keep, follow);
    QObject::connect(&bench, &Workbench::sessionChanged, keep, follow);
    QAction* use = actions.add(
        menu,
        {.id = "useModel",
         .text = tr("&Use a Saved Model…"),
         .tip = tr("Propose with a colleague's model, and go on learning from it"),
         .needsStudy = false},
        [&] {
            chooseFileToOpen(
                actions.window, tr("Use a Saved Model"), actions.folder(), tr("Models (*.safetensors)"),
                [&bench](const std::filesystem::path& file) { bench.learning().useModel(file); });
        });
    QAction* save =
        actions.add(menu, {.id = "saveModel", .text = tr("Save the &Model As…"), .needsStudy = false}, [&] {
            static constexpr FileKind kKinds[] = {{"Model", ".safetensors"}};
            actions.chooseOutput(
                tr("Save the Model"), bench.cases().walker().list()->layout().folder, kKinds, Output::Other,
                [&bench](const std::filesystem::path& file) { bench.learning().saveModel(file); });
        });
    for (QAction* action : {use, save}) {
        action->setEnabled(hasList());
        QObject::connect(&bench, &Workbench::listChanged, action, [=] { action->setEnabled(hasList()); });
    }
    actions.add(menu, {.id = "ownModel", .text = tr("Propose with Your &Own Model…"), .needsStudy = false},
                [&, commandChanged] {
                    chooseOwnModel(actions.window, command, [&, commandChanged](const QString& chosen) {
                        bench.learning().setOwnModel(ownModelOf(chosen));
                        command = chosen;
                        commandChanged();
                    });
                });
    bench.tasks().attempt([&] { bench.learning().setOwnModel(ownModelOf(command)); });
}

}  // namespace limn
