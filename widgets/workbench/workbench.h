#pragma once

#include "core/proposals/learning_controller.h"
#include "widgets/common/task_runner.h"
#include "widgets/views/scene.h"
#include "widgets/workbench/notice.h"

namespace limn {

/// What the window's panels and commands share: the case controller, whose news it turns into signals and
/// notices, and all that outlives a case.
class Workbench : public QObject {
    Q_OBJECT

public:
    /// Of the notice that says what to do next with the open case.
    static constexpr auto kHintTopic = "hint";

    Workbench(std::shared_ptr<GpuDriver> driver, const ComputeSettings& settings,
              std::filesystem::path journalFolder);
    ~Workbench() override;

    Compute& compute() { return compute_; }
    Worker& worker() { return worker_; }
    TaskRunner& tasks() { return tasks_; }
    Scene& scene() { return scene_; }
    CaseController& cases() { return cases_; }
    LearningController& learning() { return learning_; }
    std::filesystem::path sampleFolder() const { return journalFolder_.parent_path() / "sample"; }
    std::filesystem::path sampleHeart() const {
        return journalFolder_.parent_path() / "sample-heart/Sample heart.nii";
    }
    const std::filesystem::path& journalFolder() const { return journalFolder_; }

    /// Null while no study is open.
    Session* session() const { return cases_.session(); }
    /// Needs a session.
    Document& document() const { return session()->document(); }

    // As the controller's.
    template <typename Call>
    auto forSession(Call call) {
        return cases_.forSession(std::move(call));
    }
    template <typename Call>
    auto forFrame(Call call) {
        return cases_.forFrame(std::move(call));
    }
    void whenSettled(std::function<void(const SettledWork&)> then) { cases_.whenSettled(std::move(then)); }

    /// Throws InputError while the views show a reader's labels in place of the case's, which the user may
    /// take for those that would be saved.
    void requireOwnLabelsOnShow() const;

    /// Says that the open case has been given this.
    void showProposal(const Proposal& proposal);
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
    void learningChanged();
    void noticed(const limn::Notice& notice);
    /// By its topic or its text.
    void noticeWithdrawn(const QString& topic);

    // As the controller's listeners.
    void opened(const limn::Opening& opening);
    void unsavedWork(const std::function<void()>& leave);
    void seriesNeeded(const limn::OpenRequest& request);
    void readerNeeded(const limn::OpenRequest& request, const std::vector<limn::Reader>& readers);
    void listChanged();
    void saveFailed(const limn::SaveTrouble& trouble);

private:
    CaseController::Listeners listeners();
    void showSession(Session* session);
    void showOpening(const Opening& opening);
    void showRefinement(const LiveRefinement::Status& status);
    void showJournal(const Journal::Status& status);
    void offerToCancelPrediction();

    std::filesystem::path journalFolder_;
    Compute compute_;
    CaseRefiner refiner_;
    Worker worker_;
    TaskRunner tasks_;
    CaseController cases_;
    LearningController learning_;
    Document::Subscription subscription_;
    std::string journalFailure_, lastReader_;
    bool toldOfCpu_ = false;
    Scene scene_;
};

}  // namespace limn
