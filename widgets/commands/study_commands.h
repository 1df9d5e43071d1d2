#pragma once

#include "core/io/open_study.h"
#include "core/session/recovery.h"
#include "core/session/work_list.h"
#include "widgets/commands/actions.h"

namespace limn {

/// A study or a folder of studies to open, and what to start it with.
struct OpenRequest {
    std::filesystem::path path;
    StudyChoice choice;
    /// Labels or class scores. May be empty, as may `scribbles`.
    std::filesystem::path labels;
    std::filesystem::path scribbles;
    std::optional<Label> background;
};

/// Opens studies, folders and recovered work in the background. The open study stays until the next is ready.
class StudyCommands : public QObject {
    Q_OBJECT

public:
    /// Deals with any unsaved work, and calls back if the session may then go.
    using Leave = std::function<void(std::function<void()>)>;

    StudyCommands(const Actions& actions, QMenu& menu, Leave leave);

    /// Open, Open Folder and the sample.
    const QList<QAction*>& waysToStart() const { return waysToStart_; }
    void addStudyCommands(QMenu& menu);

    void open(const OpenRequest& request);
    void openSample();
    void start(const std::shared_ptr<LoadedStudy>& loaded);
    /// Keeps the work.
    void showFrame(int frame);
    /// Offers the work that earlier runs left behind: all of it, or that of one study and its work list.
    void offerRecovery(const std::optional<WorkOrigin>& of = {}, bool sayIfNone = false);

Q_SIGNALS:
    /// For the recent files.
    void opened(const QString& path);
    /// `openCase` is false if one of its cases has just been recovered.
    void workListOpened(const std::shared_ptr<limn::WorkList>& list, bool openCase);

private:
    template <typename Work, typename Done>
    void load(const QString& title, Work work, Done done);
    void askForSeries(const OpenRequest& request);
    void recoverWork(const Recoverable& found, const std::filesystem::path& movedTo);
    void restartWith(LoadedStudy loaded);
    void editSpacing();

    const Actions& actions_;
    Workbench& bench_;
    Leave leave_;
    QList<QAction*> waysToStart_;
    QAction* details_ = nullptr;
    TaskRunner::Id loading_ = 0;
};

}  // namespace limn
