#include "core/edit/history.h"

#include <algorithm>
#include <utility>

#include "core/edit/label_algebra.h"

namespace limn {
namespace {

std::int64_t bytesOf(const LabelSet& labels) {
    std::int64_t bytes = 0;
    for (const LabelInfo& label : labels) bytes += std::int64_t{sizeof(label)} + std::ssize(label.name);
    return bytes;
}

std::int64_t bytesBeyond(const std::vector<CaseImage>& images, const std::vector<CaseImage>& others) {
    std::int64_t bytes = 0;
    for (const CaseImage& image : images) {
        if (image.voxels && !image.voxels->stack() &&
            std::ranges::count(others, image.firstVoxels(), &CaseImage::firstVoxels) == 0)
            bytes += image.voxels->wholeBytes() * (image.inTime ? std::ssize(*image.inTime) : 1);
    }
    return bytes;
}

std::int64_t voxelBytesBeyond(const Work& then, const Work& now) {
    return unsharedBytes(then.scribbles, now.scribbles) + unsharedBytes(then.labels, now.labels) +
           unsharedBytes(then.predictionUncertainty.volume(), now.predictionUncertainty.volume());
}

/// Both have the same frame open.
std::int64_t closedBytesBeyond(const Work& then, const Work& now) {
    auto bytes = static_cast<std::int64_t>(then.closed.size() * sizeof(then.closed[0]));
    for (std::size_t frame = 0; frame < then.closed.size(); ++frame) {
        const auto &ours = then.closed[frame], &theirs = now.closed[frame];
        if (!ours || ours == theirs) continue;
        bytes += std::int64_t{sizeof(Snapshot)} +
                 voxelBytesBeyond(ours->work, theirs ? theirs->work : Work::blank(then.labels.size()));
    }
    return bytes;
}

}  // namespace

void History::record(std::string name, Snapshot before, const Snapshot& now) {
    past_.push_back({std::move(name), std::move(before)});
    ended_ = std::exchange(future_, {});
    recount(now);
}

void History::retract(Snapshot& now) {
    Steps future = std::exchange(ended_, {});
    undo(now);
    future_ = std::move(future);
    recount(now);
}

void History::recount(const Snapshot& present) {
    for (Steps* steps : {&past_, &future_}) {
        if (steps->empty()) continue;
        Step& step = steps->back();
        const Snapshot& then = step.snapshot;
        Snapshot now = present;
        now.open(then.work.frame);
        step.workBytes = std::int64_t{sizeof(Step)} +
                         (then.work.labelSet == now.work.labelSet ? 0 : bytesOf(then.work.labelSet)) +
                         voxelBytesBeyond(then.work, now.work) + closedBytesBeyond(then.work, now.work) +
                         bytesBeyond(then.work.images, now.work.images);
        step.resultBytes = unsharedBytes(then.result.labels, now.result.labels) +
                           unsharedBytes(then.result.uncertainty.volume(), now.result.uncertainty.volume());
    }
    trim();
}

void History::followLabels(const LabelSet& then, const LabelSet& now) {
    ended_.clear();
    for (const LabelInfo& label : now) {
        if (then.contains(label.id) && *then.find(label.id) == label) continue;
        for (Steps* steps : {&past_, &future_}) {
            for (Step& step : *steps) {
                LabelSet& labels = step.snapshot.work.labelSet;
                const LabelInfo own = labels.contains(label.id) ? labels.describe(label.id) : label;
                labels.put({label.id, label.name, label.colour, own.visible, own.locked, own.layer,
                            own.evidence, own.objects});
            }
        }
    }
}

void History::replaceImages(const std::vector<CaseImage>& images) {
    ended_.clear();
    for (Steps* steps : {&past_, &future_}) {
        for (Step& step : *steps) {
            Work& work = step.snapshot.work;
            for (CaseImage image : images) {
                image.showTimePoint(work.frame);
                std::ranges::replace(work.images, image, image);
            }
        }
    }
}

std::int64_t History::bytes() const {
    std::int64_t total = 0;
    for (const Steps* steps : {&past_, &future_}) {
        for (const Step& step : *steps) total += step.workBytes + step.resultBytes;
    }
    return total;
}

void History::setBudget(std::int64_t bytes) {
    budget_ = bytes;
    trim();
}

std::optional<std::string> History::nextName(const Steps& steps) {
    if (steps.empty()) return std::nullopt;
    return steps.back().name;
}

void History::move(Steps& from, Steps& to, Snapshot& now) {
    if (from.empty()) return;
    ended_.clear();
    Snapshot& target = from.back().snapshot;
    if (!from.back().holdsResult) target.forgetResult();
    now.open(target.work.frame);
    to.push_back({from.back().name, now});
    now = std::move(target);
    from.pop_back();
    recount(now);
}

void History::trim() {
    std::int64_t excess = bytes() - budget_;
    for (Steps* steps : {&past_, &future_}) {
        for (std::size_t i = 0; excess > 0 && i + 1 < steps->size(); ++i) {
            Step& step = (*steps)[i];
            excess -= std::exchange(step.resultBytes, 0);
            step.snapshot.result = LiveResult{};
            step.holdsResult = false;
        }
    }
    for (Steps* steps : {&past_, &future_}) {
        for (; excess > 0 && steps->size() > 1; steps->pop_front()) excess -= steps->front().workBytes;
    }
}

}  // namespace limn
