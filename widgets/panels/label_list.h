#pragma once

#include <QTreeView>

#include "widgets/panels/label_model.h"
#include "widgets/workbench/toolbox.h"

namespace limn {

/// The commands that act on the chosen label, or on all that are selected.
struct LabelActions {
    QAction *add, *find, *rename, *recolour, *hide, *alone, *lock, *jump, *remove;
    /// For the list's context menu. Null stands for a separator.
    QList<QAction*> context;
};

/// The list of labels. Its selection is the toolbox's, and clicks in a row trigger the commands.
class LabelList : public QTreeView {
    Q_OBJECT

public:
    LabelList(Workbench& bench, Toolbox& toolbox, const LabelActions& commands, QWidget* parent = nullptr);

    LabelModel& labels() const { return *model_; }
    QSize sizeHint() const override { return {220, 110}; }

protected:
    /// Letters are the window's shortcuts.
    void keyboardSearch(const QString&) override {}

private:
    void followToolbox();
    void passSelection();

    Toolbox& toolbox_;
    LabelModel* model_;
    /// Keeps the list and the toolbox from answering each other.
    bool following_ = false;
};

/// The list, under a field that searches it and a menu of how it is shown. With few labels those are hidden.
QWidget* makeLabelPanel(Workbench& bench, Toolbox& toolbox, const LabelActions& commands);

}  // namespace limn
