#include "core/edit/work.h"

#include <algorithm>
#include <utility>
#include "core/volume/overlap.h"

namespace limn {

bool ClosedFrames::operator==(const ClosedFrames& other) const {
    return std::ranges::equal(
        *this, other, [](const auto& a, const auto& b) { return a == b || (a && b && a->work == b->work); });
}

FrameState Work::state() const {
    if (!scribbles.allZero()) return FrameState::Drawn;
    return labels.allZero() ? FrameState::Empty : (carried ? FrameState::Carried : FrameState::Drawn);
}

std::vector<const Work*> Work::frames() const {
    std::vector all{this};
    for (const auto& other : closed) {
        if (other) all.push_back(&other->work);
    }
    return all;
}

Snapshot Snapshot::of(Work work, std::optional<LiveResult> result) {
    Snapshot made{std::move(work)};
    made.forgetResult();
    if (result && !made.resultIsCurrent) {
        made.result = std::move(*result);
        made.resultIsCurrent = true;
    }
    return made;
}

std::optional<LiveResult> Snapshot::resultToStore() const {
    return resultIsCurrent && !result.coarse && !work.scribbles.allZero() ? std::optional(result)
                                                                          : std::nullopt;
}

void Snapshot::open(int frame) {
    if (frame == work.frame) return;
    const std::shared_ptr<const Snapshot> held = std::exchange(work.closed.at(frame), nullptr);
    Snapshot left = std::exchange(*this, held ? *held : of(Work::blank(work.labels.size())));
    edit = left.edit;
    work.frame = frame;
    std::swap(work.labelSet, left.work.labelSet);
    std::swap(work.images, left.work.images);
    std::swap(work.closed, left.work.closed);
    for (CaseImage& image : work.images) image.showTimePoint(frame);
    if (work.scribbles.allZero()) work.settings = left.work.settings;
    if (left.work.scribbles.allZero()) left.work.settings = {};
    if (const int before = left.work.frame; left.work.state() != FrameState::Empty)
        work.closed[before] = std::make_shared<const Snapshot>(std::move(left));
}

void Snapshot::forEachFrame(const std::function<void()>& visit) {
    const int present = work.frame;
    const RefineSettings settings = work.settings;
    for (int frame = 0; frame < std::ssize(work.closed); ++frame) {
        if (frame == present || !work.closed[frame]) continue;
        open(frame);
        visit();
    }
    open(present);
    work.settings = settings;
    visit();
}

LabelsInTime labelsInTime(const Work& work, const LabelLayers& shown) {
    LabelsInTime frames(work.frameCount(), {LabelLayers(shown.size())});
    frames[work.frame] = {shown, work.state() == FrameState::Carried};
    for (const auto& other : work.closed) {
        if (other)
            frames[other->work.frame] = {other->result.labels, other->work.state() == FrameState::Carried};
    }
    return frames;
}

SettledWork SettledWork::only(const std::set<Label>& ids) const {
    const LabelSet& all = work.labelSet;
    std::map<Label, Label> gone;
    for (const auto& entry : censusOf(inTime())) {
        if (!ids.contains(all.isObject(entry.first) ? all.objects()->id : entry.first))
            gone[entry.first] = kNoLabel;
    }
    Snapshot part{work, result};
    part.forEachFrame([&] { part.result.labels = renumbered(part.result.labels, gone); });
    part.work.labelSet = {};
    for (LabelInfo label : all) {
        label.visible = true;
        if (ids.contains(label.id)) part.work.labelSet.put(std::move(label));
    }
    return {std::move(part.work), std::move(part.result)};
}

bool SettledWork::coarse() const {
    return result.coarse || work.labelsAreCoarse || std::ranges::any_of(work.closed, [](const auto& other) {
               return other && (other->result.coarse || other->work.labelsAreCoarse);
           });
}

}  // namespace limn
