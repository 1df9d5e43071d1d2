#pragma once

#include <QWidget>

#include "core/cases/list_walker.h"

class QCheckBox;
class QComboBox;
class QLabel;
class QLineEdit;
class QProgressBar;
class QTreeView;

namespace limn {

class CaseTable;
class LearningSection;
class LearningController;

/// Lists a folder's cases, and turns clicks and keys into calls on the walker.
class WorkListPanel : public QWidget {
    Q_OBJECT

public:
    explicit WorkListPanel(ListWalker& walker, QWidget* parent = nullptr);

    /// Adds the switch for learning. The learning controller must outlive this.
    void addLearning(LearningController& learning);

    /// For the walker's listeners, and the learning controller's.
    void follow();
    void askHowToGoOn(const SaveTrouble& trouble);

    /// How wide it must be to show every case's name whole.
    int widthForNames() const;

    /// For a menu. Their shortcuts work once the window has them.
    QList<QAction*> listActions() const { return {finish_, save_, flag_, previous_, next_}; }

    /// If given, it is asked before a case is finished.
    std::function<bool()> mayFinish;

private:
    QAction* makeAction(const QString& name, const QString& text, const QString& help,
                        const QKeySequence& key);
    void layOut();
    void step(int rows);
    void refresh();

    ListWalker& walker_;
    std::weak_ptr<const WorkList> shownList_;
    std::optional<std::size_t> shownCase_;

    CaseTable* table_;
    QLabel* summary_;
    QProgressBar* progress_;
    QLineEdit* nameFilter_;
    QComboBox* stateFilter_;
    QTreeView* view_;
    LearningController* learning_ = nullptr;
    LearningSection* learningSection_ = nullptr;
    QCheckBox* byDoubt_ = nullptr;
    QAction* finish_;
    QAction* save_;
    QAction* flag_;
    QAction* previous_;
    QAction* next_;
};

}  // namespace limn
