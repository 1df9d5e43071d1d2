#pragma once

#include <QCoreApplication>
#include <QWidget>

#include "core/cases/readers_labels.h"
#include "widgets/commands/actions.h"

class QComboBox;

namespace limn {

/// Which two of a work list's readers to compare on the open case. The choice follows from case to case. It
/// is hidden unless the list has readers whose labels the user may see.
class ReaderChoice : public QWidget {
    Q_DECLARE_TR_FUNCTIONS(ReaderChoice)

public:
    /// Each is nothing if no reader is chosen there; the first then stands for the case's own labels.
    using Chosen = std::function<void(const std::optional<ReaderLabels>& first,
                                      const std::optional<ReaderLabels>& second)>;

    ReaderChoice(Workbench& bench, Chosen chosen, QWidget* parent = nullptr);

    /// Looks for the readers of the open case. With `follows`, it calls back if any is chosen.
    void followCase(bool follows);
    bool isChosen() const;
    /// Goes back to the case's own labels, and calls back.
    void showOwn();
    /// Chooses nobody, and does not call back.
    void clear();

private:
    void pass() const;

    Workbench& bench_;
    Chosen chosen_;
    QComboBox *first_, *second_;
    std::filesystem::path list_;
    std::vector<ReaderLabels> readers_;
    Job job_;
};

/// The consensus of the open case's readers, and their agreement over the whole list.
void addReaderCommands(const Actions& actions, QMenu& menu);

}  // namespace limn
