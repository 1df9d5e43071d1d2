#pragma once

#include <QAction>
#include <QMenu>

#include "core/session/output_guard.h"
#include "widgets/dialogs/file_dialogs.h"
#include "widgets/workbench/workbench.h"

namespace limn {

struct Command {
    /// The action's object name.
    QString id;
    QString text;
    QStringList keys;
    QString icon;
    /// What it does, if the text does not say.
    QString tip;
    bool needsStudy = true;
};

/// Makes each command's one QAction. Its tooltip names its keys, and what it throws is shown to the user.
class Actions {
public:
    Actions(Workbench& workbench, QWidget& mainWindow) : bench(workbench), window(mainWindow) {}

    QAction* add(QMenu& menu, const Command& command, std::function<void()> run) const;

    /// Where file dialogs start: beside the open study, if it has a file.
    std::filesystem::path folder() const;
    /// The same, but outside a work list, where a file could be taken for a new case. Needs a study.
    std::filesystem::path folderToExportTo() const;

    /// Asks for a file to write, as chooseFileToSave() does, and asks again if the OutputGuard objects to it.
    void chooseOutput(const QString& title, const std::filesystem::path& suggestion,
                      std::span<const FileKind> kinds, Output output, const PathChosen& chosen) const;

    Workbench& bench;
    QWidget& window;
};

/// Calls `update` now, and whenever the document or the session changes.
void keepUpdated(Workbench& bench, QObject* context, const std::function<void()>& update);

}  // namespace limn
