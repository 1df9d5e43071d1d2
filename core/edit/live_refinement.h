#pragma once

#include "core/base/job.h"
#include "core/compute/worker.h"
#include "core/edit/document.h"

namespace limn {

/// Keeps a document's result following its strokes, on the worker's refinement lane. The newest request
/// wins, and nothing here waits. During a stroke it makes sketches, one after another.
/// It belongs to the document's thread, where all callbacks arrive.
class LiveRefinement {
public:
    struct Status {
        bool busy = false;
        /// Why the last refinement failed, for the user; empty if it did not. Strokes and labels are whole.
        std::string failure;
        /// Of the last refinement that succeeded.
        std::optional<RefineReport> report;
    };

    struct Listeners {
        std::function<void(const Status&)> statusChanged;
        /// After each result: 1 where it differs from what was shown before, to highlight briefly. A result
        /// that takes the place of a sketch just does so.
        std::function<void(const LabelVolume&)> resultChanged;
    };

    /// Gets the settled work, or nothing if refinement failed: see status().failure.
    using SettledCallback = std::function<void(const std::optional<SettledWork>&)>;

    /// The document must outlive this. The refiner must outlive the worker, and serve its thread alone.
    LiveRefinement(Document& document, CaseRefiner& refiner, Worker& worker, Post post,
                   Listeners listeners = {});
    LiveRefinement(const LiveRefinement&) = delete;
    LiveRefinement& operator=(const LiveRefinement&) = delete;
    /// Stops its job without waiting for it. Callbacks that are still due are dropped.
    ~LiveRefinement() = default;

    const Status& status() const { return status_; }

    /// Calls back once the result has caught up with the strokes: at once if it has. For Accept, locking,
    /// saving, exporting and the finishing tools. A refinement that had failed is tried again. The present
    /// frame is open then, even if the user has left it meanwhile.
    void whenSettled(SettledCallback callback);

    /// Refines again, as after a change of device or budget, if the result is coarse or refinement failed.
    void retry();

    /// Runs the CRF over a model's scores, and makes the outcome the accepted labels, as one undo step.
    /// Strokes made meanwhile then repair them. Failures arrive in status().
    void openPrediction(std::shared_ptr<const ClassScores> scores);
    /// Gives up the prediction that is being opened, if any.
    void cancelPrediction();

private:
    struct Outcome;

    void follow();
    void refine();
    void sketch();
    void stopJob();
    Job::Link begin(Job& job);
    void submit(std::function<Outcome(const std::stop_token&)> job);
    void receive(const Outcome& outcome);
    void announce();
    void answerWaiting();

    Document& document_;
    CaseRefiner& refiner_;
    Worker& worker_;
    Listeners listeners_;
    Post post_;
    Status status_;
    std::optional<std::uint64_t> requestedRevision_;
    /// The scribbles of the last result or sketch that was asked for.
    LabelLayers followed_;
    /// The frame that a prediction is being opened for.
    std::optional<int> deciding_;
    Job lifetime_, result_, sketch_;
    /// Each with the frame that it was asked in.
    std::vector<std::pair<int, SettledCallback>> waiting_;
    Document::Subscription subscription_;
};

}  // namespace limn
