#pragma once

#include "core/session/session.h"
#include "core/session/undo_shelf.h"
#include "widgets/common/task_runner.h"
#include "widgets/views/scene.h"
#include "widgets/workbench/notice.h"

namespace limn {

/// What the window's panels and commands share: the open session, and all that outlives it.
class Workbench : public QObject {
    Q_OBJECT

public:
    Workbench(std::shared_ptr<GpuDriver> driver, const ComputeSettings& settings,
              std::filesystem::path journalFolder);
    ~Workbench() override;

    Compute& compute() { return compute_; }
    Worker& worker() { return worker_; }
    TaskRunner& tasks() { return tasks_; }
    Scene& scene() { return scene_; }
    const std::filesystem::path& journalFolder() const { return journalFolder_; }

    /// Null while no study is open.
    Session* session() const { return session_.get(); }
    /// Needs a session.
    Document& document() const { return session_->document(); }
    /// Takes the place of the open session, whose unsaved work stays in its journal.
    void start(LoadedStudy loaded);
    void close();

    /// Makes a callback that is passed the present session, and does nothing once that has gone.
    template <typename Call>
    auto forSession(Call call) {
        return [this, number = sessionNumber_, call = std::move(call)](auto&&... arguments) mutable {
            if (session_ && number == sessionNumber_)
                call(*session_, std::forward<decltype(arguments)>(arguments)...);
        };
    }
    /// Calls back once the result has caught up with the strokes, or tells the user that it cannot.
    void whenSettled(std::function<void(const SettledWork&)> then);
    void openPrediction(std::shared_ptr<const ClassScores> scores);
    /// Also refines again, if the last result was coarse or there was none.
    void setComputeSettings(const ComputeSettings& settings);

    void tell(const Notice& notice) { Q_EMIT noticed(notice); }
    void warn(const Warnings& warnings);

Q_SIGNALS:
    /// With null, the last session is about to be destroyed.
    void sessionChanged(limn::Session* session);
    void documentChanged(const limn::Change& change);
    /// The status of the session's refinement or journal.
    void statusChanged();
    void noticed(const limn::Notice& notice);
    void noticeWithdrawn(const QString& topic);

private:
    void showRefinement(const LiveRefinement::Status& status);
    void showJournal(const Journal::Status& status);
    void offerToCancelPrediction();

    std::filesystem::path journalFolder_;
    Compute compute_;
    Refiner refiner_;
    Worker worker_;
    UndoShelf undoShelf_;
    std::unique_ptr<Session> session_;
    std::uint64_t sessionNumber_ = 0;
    Document::Subscription subscription_;
    std::string journalFailure_;
    bool toldOfCpu_ = false;
    Scene scene_;
    TaskRunner tasks_;
};

}  // namespace limn
