#pragma once

#include <QWidget>

#include "core/edit/finishing.h"
#include "core/session/session.h"
#include "widgets/common/task_runner.h"

class QLabel;
class QSpinBox;

namespace limn {

class DistanceFields;
class LabelChoice;

/// The finishing tools, for the current label. They run in the background on what is on screen.
class FinishingPanel : public QWidget {
    Q_OBJECT

public:
    explicit FinishingPanel(TaskRunner& tasks, QWidget* parent = nullptr);

    /// Null for none. Call it before the last session is destroyed.
    void setSession(Session* session);
    /// A label or an object.
    void setLabel(Label label);

    /// For a menu.
    const QList<QAction*>& toolActions() const { return actions_; }

Q_SIGNALS:
    /// What a tool did, or why it did nothing: for the status bar.
    void noted(const QString& message);

private:
    using Tool = std::function<LabelVolume(const FinishingTarget&, const Progress&)>;
    /// What the tool's outcome is for: the label's own layer, or a layer with a new label.
    struct Aim {
        QString title;
        Label label = kNoLabel;
        std::optional<LabelInfo> made;
    };

    QWidget* addTool(const QString& name, const QString& text, const QString& help,
                     const std::function<Tool(Aim&)>& makeTool);
    Tool aimAtMargin(Aim& aim) const;
    Tool aimAtCombination(const Aim& aim, Combination how) const;
    void run(Aim aim, const std::function<Tool(Aim&)>& makeTool);
    void apply(const Aim& aim, std::uint64_t edit, const LabelVolume& labels);
    void addMargin(const Aim& aim, const LabelVolume& labels);
    void listOtherLabels();
    void setBusy(bool busy);
    void enableTools();

    TaskRunner& tasks_;
    Session* session_ = nullptr;
    Document::Subscription subscription_;
    Label label_ = kNoLabel;
    bool busy_ = false;
    /// Lasts as long as the session.
    Job visit_;
    Job task_;
    bool started_ = false;

    QList<QAction*> actions_;
    QAction* merge_;
    QLabel* subject_;
    DistanceFields* distance_;
    QSpinBox* islandSize_;
    LabelChoice *mergeInto_, *combineWith_;
};

}  // namespace limn
