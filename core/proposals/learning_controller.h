#pragma once

#include <atomic>

#include "core/cases/case_controller.h"
#include "core/proposals/learning_rounds.h"
#include "core/proposals/own_model.h"
#include "core/proposals/stroke_counter.h"

namespace limn {

/// Has the open work list learned from, gives untouched cases their proposals, and records what each case
/// costs. It belongs to the thread of its tasks.
class LearningController {
public:
    struct Status {
        LearningPhase phase = LearningPhase::Idle;
        double fraction = 0;
        /// Why learning has stopped; empty if it has not.
        std::string failure;
    };
    /// All must be given.
    struct Listeners {
        /// The status or the record.
        std::function<void()> changed;
        std::function<void(const Proposal&)> proposed;
        std::function<void(const std::string&)> warned;
    };

    /// What is passed by reference must outlive this. Proposals are among `tasks`, so that they can be
    /// cancelled.
    LearningController(CaseController& cases, Compute& compute, Tasks& tasks, RoundSettings settings,
                       Listeners listeners);
    ~LearningController();

    // Call these from the controller's listeners.
    void followList();
    void followSession(Session* session);
    /// Learning stands still while the user waits for a stroke.
    void followRefinement();

    const LearningRecord& record() const { return record_; }
    /// The record's, but a case that holds a proposal has that one's doubt, or none.
    std::map<std::string, Assessment> assessments() const;
    const Status& status() const { return status_; }
    /// The open case holds a proposal, and nothing of the user's.
    bool showsProposal() const;
    /// Whether the list is open as a reader's. Only its own labels are learned from, and their cost recorded.
    bool isReaders() const { return list_ && !list_->layout().reader.name.empty(); }
    /// Whether anything is still running or being written.
    bool busy() const { return background_.busy(); }

    // These need a list.
    void setEnabled(bool enabled);
    void setByDoubt(bool byDoubt);
    /// Stops learning, and goes on proposing with the model as it is.
    void keepModel(bool kept);
    /// With the newest model, as one undo step. Throws InputError if there is none.
    void proposeAgain();
    void retry();
    /// Both run as tasks. The first replaces the list's model, and switches learning on.
    void useModel(const std::filesystem::path& file);
    void saveModel(const std::filesystem::path& file);

    /// With one, the list is not learned from.
    void setOwnModel(std::optional<OwnModel> own);
    const std::optional<OwnModel>& ownModel() const { return own_; }
    RoundSettings& roundSettings() { return settings_; }

private:
    /// One opening of a case of the list.
    struct Visit {
        std::string name;
        StrokeCounter counter;
        bool wasDone = false, touched = false, adopting = false;
        /// The user is waiting for a proposal, so an edit does not cancel it.
        bool asked = false;
        std::optional<std::uint64_t> proposalEdit;
        std::optional<double> doubt;
        Document::Subscription subscription;
        Job proposing;
    };

    void takeList();
    void followDocument(const Change& change);
    void finishVisit();
    void learn();
    void propose();
    std::shared_ptr<const Proposer> proposer() const;
    void startProposing(const std::shared_ptr<const Proposer>& source);
    void adopt(const Proposal& proposal, int frame);
    void change(const LearningRecord::Change& change);
    void noteEffort(const LearningRecord::Change& effort);
    void show(const LearningRecord::Change& change);
    void store();

    CaseController& cases_;
    Compute& compute_;
    Tasks& tasks_;
    RoundSettings settings_;
    Listeners listeners_;
    std::optional<OwnModel> own_;
    std::shared_ptr<WorkList> list_;
    LearningFiles files_;
    LearningRecord record_;
    /// Changes that are not in the file yet. None is written until learning has been switched on.
    std::vector<LearningRecord::Change> unstored_;
    bool stores_ = false;
    Status status_;
    std::set<std::string> warnedOf_;
    std::optional<Visit> visit_;
    std::shared_ptr<ProcessPauser> pauser_ = std::make_shared<ProcessPauser>();
    std::shared_ptr<std::atomic<bool>> news_ = std::make_shared<std::atomic<bool>>();
    /// For what needs no place in the status bar.
    Tasks background_;
    Job listJob_, rounds_, reports_, storing_;
};

}  // namespace limn
