#include "core/edit/live_refinement.h"

#include <utility>

#include "core/base/progress.h"
#include "core/edit/label_algebra.h"

namespace limn {

struct LiveRefinement::Outcome {
    std::optional<LiveResult> result;
    LabelVolume changed;
    RefineReport report;
    std::string failure;
};

LiveRefinement::LiveRefinement(Document& document, CaseRefiner& refiner, Worker& worker, Post post,
                               Listeners listeners)
    : document_(document),
      refiner_(refiner),
      worker_(worker),
      listeners_(std::move(listeners)),
      post_(std::move(post)),
      followed_(document.scribbles()),
      lifetime_(post_),
      subscription_(document.subscribe([this](const Change&) { follow(); })) {
    follow();
}

void LiveRefinement::whenSettled(SettledCallback callback) {
    document_.fillDraft();
    waiting_.emplace_back(document_.frame(), std::move(callback));
    if (!status_.busy && !document_.isSettledInEveryFrame() && !document_.inGesture()) refine();
    answerWaiting();
}

void LiveRefinement::retry() {
    if (status_.busy || document_.inGesture()) return;
    if (!document_.isSettledInEveryFrame() || (document_.isCoarse() && !document_.scribbles().allZero()))
        refine();
}

void LiveRefinement::openPrediction(std::shared_ptr<const ClassScores> scores) {
    deciding_ = document_.frame();
    requestedRevision_.reset();
    submit([&refiner = refiner_, request = document_.refineRequest(),
            scores = std::move(scores)](const std::stop_token& stop) {
        CaseResult decided = refiner.decide(request, *scores, stop);
        return Outcome{std::move(decided.live), LabelVolume(), decided.report};
    });
}

void LiveRefinement::cancelPrediction() {
    if (!std::exchange(deciding_, std::nullopt)) return;
    stopJob();
    follow();
}

void LiveRefinement::follow() {
    if (deciding_) return;
    if (document_.inGesture()) return sketch();
    sketch_.cancel();
    followed_ = document_.scribbles();
    if (requestedRevision_ != document_.nextToRefine().revision) {
        if (!document_.isSettledInEveryFrame()) {
            refine();
        } else if (requestedRevision_) {
            stopJob();
        }
    }
    if (!waiting_.empty()) lifetime_.link().send([this] { answerWaiting(); });
}

void LiveRefinement::refine() {
    const Snapshot& next = document_.nextToRefine();
    requestedRevision_ = next.revision;
    submit([&refiner = refiner_, request = document_.refineRequest(next.work.frame),
            shown = next.result.labels](const std::stop_token& stop) {
        CaseResult refined = refiner.refine(request, stop);
        throwIfStopped(stop);
        LabelVolume changed = difference(shown, refined.live.labels);
        return Outcome{std::move(refined.live), std::move(changed), refined.report};
    });
}

// A running sketch is left to finish, or a pen that keeps moving would never see one.
void LiveRefinement::sketch() {
    if (status_.busy || sketch_.live() || unsharedBox(followed_, document_.scribbles()).empty()) return;
    followed_ = document_.scribbles();
    if (followed_.allZero()) return;
    const Job::Link owner = begin(sketch_);
    worker_.submit(Worker::Lane::Refinement, [this, &refiner = refiner_, request = document_.refineRequest(),
                                              owner](const std::stop_token& stop) {
        std::optional<LabelLayers> labels;
        try {
            labels = refiner.sketch(request, stop);
        } catch (const std::exception&) {
            labels.reset();  // the final result meets the same trouble, and reports it
        }
        owner.send([this, owner, labels = std::move(labels)] {
            owner.finish();
            if (labels) document_.showSketch(*labels);
        });
    });
}

void LiveRefinement::stopJob() {
    result_.cancel();
    requestedRevision_.reset();
    status_.busy = false;
    status_.failure.clear();
    announce();
}

// Both kinds share the lane, so one ends before the next is submitted.
Job::Link LiveRefinement::begin(Job& job) {
    sketch_.cancel();
    result_.cancel();
    job = Job(post_, [&worker = worker_] { worker.cancel(Worker::Lane::Refinement); });
    return job.link();
}

void LiveRefinement::submit(std::function<Outcome(const std::stop_token&)> job) {
    const Job::Link owner = begin(result_);
    worker_.submit(
        Worker::Lane::Refinement, [this, job = std::move(job), owner](const std::stop_token& stop) {
            auto outcome = std::make_shared<Outcome>();
            try {
                *outcome = job(stop);
            } catch (const Cancelled&) {
                return;
            } catch (const std::bad_alloc&) {
                outcome->failure =
                    "There is too little free memory to refine. Close other programs, or set a region.";
            } catch (const std::exception& error) {
                outcome->failure = error.what();
            }
            owner.send([this, owner, outcome] {
                owner.finish();
                receive(*outcome);
            });
        });
    status_.busy = true;
    status_.failure.clear();
    announce();
}

void LiveRefinement::receive(const Outcome& outcome) {
    status_.busy = false;
    status_.failure = outcome.failure;
    if (outcome.result) status_.report = outcome.report;
    if (deciding_) {
        if (outcome.result) {
            document_.endGesture();
            document_.openFrame(*deciding_);
            document_.adoptPrediction(*outcome.result);
        }
        deciding_.reset();
    } else if (outcome.result) {
        const std::uint64_t revision = *requestedRevision_;
        const bool unseen = document_.showsSketch() || revision != document_.revision();
        if (document_.showResult(revision, *outcome.result) && !unseen && listeners_.resultChanged) {
            listeners_.resultChanged(outcome.changed);
        }
        if (!status_.busy) requestedRevision_.reset();
    } else {
        document_.dropSketch();
    }
    if (listeners_.statusChanged) listeners_.statusChanged(status_);
    follow();
}

void LiveRefinement::announce() {
    if (!listeners_.statusChanged) return;
    lifetime_.link().send([this] { listeners_.statusChanged(status_); });
}

void LiveRefinement::answerWaiting() {
    // A callback may edit the document, or close it and this with it.
    const Job::Link self = lifetime_.link();
    while (self.live() && !waiting_.empty() && !status_.busy && !document_.inGesture()) {
        const auto [frame, callback] = std::move(waiting_.front());
        waiting_.erase(waiting_.begin());
        document_.openFrame(frame);
        callback(document_.settled());
    }
}

}  // namespace limn
