#pragma once

#include <QCoreApplication>
#include <QWidget>

#include "widgets/commands/actions.h"

class QBoxLayout;
class QLineEdit;
class QListWidget;

namespace limn {

/// The open case's notes, and the buttons that approve it or send it back.
class VerdictSection : public QWidget {
    Q_DECLARE_TR_FUNCTIONS(VerdictSection)

public:
    explicit VerdictSection(const Actions& actions, QWidget* parent = nullptr);

    /// `reveal` brings this on show.
    void addCommands(QMenu& menu, std::function<void()> reveal);

private:
    void followCase();
    /// Without a change, it only reads them.
    void updateNotes(const std::function<void(Notes&)>& change, const std::function<void()>& then = {});
    void addNote();
    void removeNote();
    void mentionNotes();

    const Actions& actions_;
    Workbench& bench_;
    QListWidget* list_;
    QLineEdit* text_;
    QBoxLayout* buttons_;
    QList<QAction*> commands_;
    std::function<void()> reveal_;
    Notes notes_;
};

}  // namespace limn
