#include "core/edit/live_refinement.h"

#include <mutex>
#include <utility>

#include "core/base/progress.h"
#include "core/edit/label_algebra.h"

namespace limn {
namespace {

/// Refinement reports doubt only near its strokes; elsewhere the prediction's doubt still holds.
Doubt overlaid(LabelVolume doubt, const LabelVolume& predictionDoubt, const LabelVolume& scribbles) {
    for (std::int64_t number = 0; number < doubt.brickCount(); ++number) {
        if (!doubt.brick(number) && !scribbles.brick(number))
            doubt.setBrick(number, predictionDoubt.brick(number));
    }
    return Doubt(std::move(doubt));
}

}  // namespace

struct LiveRefinement::Outcome {
    std::optional<LiveResult> result;
    LabelVolume changed;
    RefineReport report;
    std::string failure;
};

/// Outlives its owner for as long as a job or a posted call needs it.
struct LiveRefinement::Mailbox : std::enable_shared_from_this<Mailbox> {
    void send(std::function<void(LiveRefinement&)> call) {
        const std::scoped_lock lock(mutex);
        if (!owner) return;
        post([self = shared_from_this(), call = std::move(call)] {
            if (self->owner) call(*self->owner);
        });
    }

    Post post;
    std::mutex mutex;
    /// Only the document's thread writes this, so that thread reads it without the mutex.
    LiveRefinement* owner = nullptr;
};

LiveRefinement::LiveRefinement(Document& document, Refiner& refiner, Worker& worker, Post post,
                               Listeners listeners)
    : document_(document),
      refiner_(refiner),
      worker_(worker),
      listeners_(std::move(listeners)),
      mailbox_(std::make_shared<Mailbox>()),
      followed_(document.scribbles()),
      subscription_(document.subscribe([this](const Change&) { follow(); })) {
    mailbox_->post = std::move(post);
    mailbox_->owner = this;
    follow();
}

LiveRefinement::~LiveRefinement() {
    if (status_.busy || sketching_) worker_.cancel(Worker::Lane::Refinement);
    const std::scoped_lock lock(mailbox_->mutex);
    mailbox_->owner = nullptr;
}

void LiveRefinement::whenSettled(SettledCallback callback) {
    waiting_.push_back(std::move(callback));
    if (!status_.busy && !document_.isSettled() && !document_.inGesture()) refine();
    answerWaiting();
}

void LiveRefinement::retry() {
    if (status_.busy || document_.inGesture()) return;
    if (!document_.isSettled() || (document_.isCoarse() && !document_.scribbles().allZero())) refine();
}

void LiveRefinement::openPrediction(std::shared_ptr<const ClassScores> scores) {
    deciding_ = true;
    requestedRevision_.reset();
    submit([&refiner = refiner_, image = document_.image(), scores = std::move(scores),
            settings = document_.settings()](const std::stop_token& stop) {
        RefineResult decided = refiner.decide(*image, *scores, settings, stop);
        const bool coarse = decided.report.plan == Plan::Coarse;
        return Outcome{LiveResult{std::move(decided.labels), Doubt(std::move(decided.doubt)), coarse},
                       LabelVolume(), decided.report};
    });
}

void LiveRefinement::cancelPrediction() {
    if (!std::exchange(deciding_, false)) return;
    stopJob();
    follow();
}

void LiveRefinement::follow() {
    if (deciding_) return;
    if (document_.inGesture()) return sketch();
    stopSketch();
    followed_ = document_.scribbles();
    if (requestedRevision_ != document_.revision()) {
        if (!document_.isSettled()) {
            refine();
        } else if (requestedRevision_) {
            stopJob();
        }
    }
    if (!waiting_.empty()) mailbox_->send(&LiveRefinement::answerWaiting);
}

void LiveRefinement::refine() {
    requestedRevision_ = document_.revision();
    submit([&refiner = refiner_, request = document_.refineRequest(), shown = document_.shown(),
            predictionDoubt = document_.predictionDoubt().volume()](const std::stop_token& stop) {
        RefineResult refined = refiner.refine(request, stop);
        throwIfStopped(stop);
        LabelVolume changed = difference(shown, refined.labels);
        Doubt doubt = overlaid(std::move(refined.doubt), predictionDoubt, request.scribbles);
        const bool coarse = refined.report.plan == Plan::Coarse;
        return Outcome{
            LiveResult{std::move(refined.labels), std::move(doubt), coarse, std::move(refined.extents)},
            std::move(changed), refined.report};
    });
}

// A running sketch is left to finish, or a pen that keeps moving would never see one.
void LiveRefinement::sketch() {
    if (status_.busy || sketching_ || unsharedBox(followed_, document_.scribbles()).empty()) return;
    followed_ = document_.scribbles();
    if (followed_.allZero()) return;
    sketching_ = true;
    worker_.submit(Worker::Lane::Refinement,
                   [&refiner = refiner_, request = document_.refineRequest(), mailbox = mailbox_,
                    ticket = ++ticket_](const std::stop_token& stop) {
                       std::optional<LabelVolume> labels;
                       try {
                           labels = refiner.sketch(request, stop);
                       } catch (const std::exception&) {
                           labels.reset();  // the final result meets the same trouble, and reports it
                       }
                       mailbox->send([labels = std::move(labels), ticket](LiveRefinement& owner) {
                           if (ticket != owner.ticket_) return;
                           owner.sketching_ = false;
                           if (labels) owner.document_.showProvisional(*labels);
                       });
                   });
}

void LiveRefinement::stopSketch() {
    if (!std::exchange(sketching_, false)) return;
    worker_.cancel(Worker::Lane::Refinement);
    ++ticket_;
}

void LiveRefinement::stopJob() {
    if (status_.busy) worker_.cancel(Worker::Lane::Refinement);
    ++ticket_;
    requestedRevision_.reset();
    status_.busy = false;
    status_.failure.clear();
    announce();
}

void LiveRefinement::submit(std::function<Outcome(const std::stop_token&)> job) {
    sketching_ = false;
    worker_.submit(Worker::Lane::Refinement, [job = std::move(job), mailbox = mailbox_,
                                              ticket = ++ticket_](const std::stop_token& stop) {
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
        mailbox->send([outcome, ticket](LiveRefinement& owner) {
            if (ticket == owner.ticket_) owner.receive(*outcome);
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
            document_.adoptPrediction(*outcome.result);
        }
        deciding_ = false;
    } else if (outcome.result) {
        const std::uint64_t revision = *requestedRevision_;
        const bool foreshown = document_.isProvisional();
        if (document_.showResult(revision, *outcome.result) && !foreshown && listeners_.resultChanged) {
            listeners_.resultChanged(outcome.changed);
        }
        if (!status_.busy) requestedRevision_.reset();
    } else {
        document_.dropProvisional();
    }
    if (listeners_.statusChanged) listeners_.statusChanged(status_);
    follow();
}

void LiveRefinement::announce() {
    if (!listeners_.statusChanged) return;
    mailbox_->send([](LiveRefinement& owner) { owner.listeners_.statusChanged(owner.status_); });
}

void LiveRefinement::answerWaiting() {
    // A callback may edit the document, or close it and this with it.
    const std::shared_ptr<Mailbox> mailbox = mailbox_;
    while (mailbox->owner && !waiting_.empty() && !status_.busy && !document_.inGesture()) {
        const SettledCallback callback = std::move(waiting_.front());
        waiting_.erase(waiting_.begin());
        callback(document_.settled());
    }
}

}  // namespace limn
