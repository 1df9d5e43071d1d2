#pragma once

#include <QCoreApplication>
#include <QWidget>

class QCheckBox;
class QLabel;
class QProgressBar;
class QPushButton;

namespace limn {

class EffortPlot;
class LearningController;
class WorkList;

/// The work list's switch for learning, with its progress and what it has brought.
class LearningSection : public QWidget {
    Q_DECLARE_TR_FUNCTIONS(LearningSection)

public:
    explicit LearningSection(LearningController& learning, QWidget* parent = nullptr);

    /// `list` may be null.
    void follow(const WorkList* list);

private:
    QString stateOf(const WorkList& list) const;

    LearningController& learning_;
    QCheckBox* switch_;
    QLabel* state_;
    QProgressBar* progress_;
    QPushButton* retry_;
    EffortPlot* plot_;
};

}  // namespace limn
