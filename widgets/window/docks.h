#pragma once

#include <QDockWidget>
#include <QMainWindow>

#include "widgets/commands/actions.h"
#include "widgets/workbench/toolbox.h"

namespace limn {

class ComparisonSection;
class FinishingPanel;
class MeasurePanel;
class VerdictSection;
class WorkListPanel;

/// The window's docks, with their panels wired to the workbench.
class Docks {
public:
    Docks(QMainWindow& window, const Actions& actions, Toolbox& toolbox);

    void setSidePanel(QWidget* panel) const { side_->setWidget(panel); }
    void setSideEnabled(bool enabled) const { side_->setEnabled(enabled); }
    WorkListPanel& workList() const { return *workList_; }
    FinishingPanel& finishing() const { return *finishing_; }
    MeasurePanel& measurements() const { return *measurements_; }
    void addReviewCommands(QMenu& menu) const;
    /// As wide as its names need, within a third of the window.
    void showWorkList() const;
    QDockWidget& workListDock() const { return *workListDock_; }
    /// The actions that show and hide the docks: the labels' first.
    QList<QAction*> toggles() const;

    /// The layout with a study open, for the next run.
    QByteArray layout() const;
    /// An unusable layout gives the first one.
    void restore(const QByteArray& layout);
    void reset() { restore({}); }
    /// The start screen has no docks.
    void setPutAway(bool away);

private:
    QDockWidget* addDock(const QString& id, const QString& title, const QString& iconName, const QString& key,
                         Qt::DockWidgetArea area, QWidget* panel);
    void fitLabelNames(const LabelSet& labels) const;
    void addReview();
    void addCrops(Workbench& bench);
    void shareTheBottom();

    QMainWindow& window_;
    QList<QDockWidget*> all_;
    QDockWidget *side_, *workListDock_, *review_;
    MeasurePanel* measurements_;
    ComparisonSection* comparison_;
    VerdictSection* verdict_;
    WorkListPanel* workList_;
    FinishingPanel* finishing_;
    QByteArray firstLayout_;
    std::optional<QByteArray> putAway_;
};

}  // namespace limn
