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
        if (image.voxels && std::ranges::find(others, image.voxels, &CaseImage::voxels) == others.end())
            bytes += std::ssize(image.voxels->bytes());
    }
    return bytes;
}

}  // namespace

void History::record(std::string name, Snapshot before, const Snapshot& now) {
    past_.push_back({std::move(name), std::move(before)});
    future_.clear();
    recount(now);
}

void History::recount(const Snapshot& now) {
    for (Steps* steps : {&past_, &future_}) {
        if (steps->empty()) continue;
        Step& step = steps->back();
        const Snapshot& then = step.snapshot;
        step.workBytes =
            std::int64_t{sizeof(Step)} + bytesOf(then.work.labelSet) +
            unsharedBytes(then.work.scribbles, now.work.scribbles) +
            unsharedBytes(then.work.labels, now.work.labels) +
            unsharedBytes(then.work.predictionDoubt.volume(), now.work.predictionDoubt.volume()) +
            bytesBeyond(then.work.images, now.work.images);
        step.resultBytes = unsharedBytes(then.result.labels, now.result.labels) +
                           unsharedBytes(then.result.doubt.volume(), now.result.doubt.volume());
    }
    trim();
}

void History::followLabels(const LabelSet& then, const LabelSet& now) {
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
    for (Steps* steps : {&past_, &future_}) {
        for (Step& step : *steps) {
            for (const CaseImage& image : images)
                std::ranges::replace(step.snapshot.work.images, image, image);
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
    Snapshot& target = from.back().snapshot;
    if (!from.back().holdsResult) target.forgetResult();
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
