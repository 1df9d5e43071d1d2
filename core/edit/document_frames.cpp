#include <algorithm>

#include "core/edit/document.h"
#include "core/edit/label_algebra.h"
#include "core/edit/layering.h"
#include "core/volume/objects.h"

// The part of Document that reaches beyond its open frame.

namespace limn {

FrameState Document::stateOf(int number) const {
    if (number == frame()) return now_.work.state();
    const auto& closed = now_.work.closed.at(number);
    return closed ? closed->work.state() : FrameState::Empty;
}

bool Document::isDoubtful(int number) const {
    if (stateOf(number) != FrameState::Carried) return false;
    const Work& own = number == frame() ? now_.work : now_.work.closed[number]->work;
    return std::ranges::any_of(own.proposed,
                               [](const auto& entry) { return entry.second.doubt > kGreatDoubt; });
}

void Document::openFrame(int number) {
    if (number == frame() || number < 0 || number >= frameCount()) return;
    endGesture();
    const Snapshot before = now_;
    now_.open(number);
    notify(before, false);
}

void Document::replaceFrames(const std::string& editName, const LabelsInTime& frames, const LabelSet& names) {
    if (std::ssize(frames) != frameCount())
        throw InputError("The labels have another number of frames than the study",
                         "Open the labels made for this study");
    for (const FrameLabels& each : frames) requireSize(each.voxels.size());
    edit(editName, [&] { limn::takeLabels(now_, frames, names); });
}

int Document::adoptCarried(const std::map<int, Proposal>& frames) {
    int taken = 0;
    edit("Carry", [&, present = frame(), kept = settings()] {
        for (const auto& [number, proposal] : frames) {
            if (stateOf(number) == FrameState::Drawn) continue;
            requireSize(proposal.labels.size());
            now_.open(number);
            now_.work.labels = keepLocked(now_.work.labels, LabelLayers(image_->size()),
                                          lockedIn(now_.work.labels, labelSet()));
            std::map<Label, LabelTrust> locked = now_.work.proposed;
            std::erase_if(locked,
                          [&](const auto& entry) { return !labelSet().describe(entry.first).locked; });
            takeProposal(now_.work, proposal);
            now_.work.proposed.merge(locked);
            now_.work.carried = true;
            outdateResult();
            ++taken;
        }
        now_.open(present);
        now_.work.settings = kept;
    });
    return taken;
}

void Document::adoptProposals(const std::string& editName, const std::map<int, Proposal>& frames, Own own) {
    edit(editName, [&, present = frame(), kept = settings()] {
        for (const auto& [number, proposal] : frames) {
            requireSize(proposal.labels.size());
            now_.open(number);
            if (own == Own::Replaced) emptyFrame();
            takeProposal(now_.work, proposal);
            now_.work.carried = false;
            outdateResult();
            now_.forgetResult();
        }
        now_.open(present);
        now_.work.settings = kept;
    });
}

bool Document::acceptEveryFrame() {
    if (!isSettledInEveryFrame()) return false;
    edit("Accept every frame", [&] { now_.forEachFrame([&] { acceptFrame(); }); });
    return true;
}

void Document::clearStrokesOfEveryFrame() {
    editEveryFrame("Clear strokes", [&] { writeScribbles(LabelLayers(image_->size())); });
}

void Document::emptyFrame() {
    writeScribbles(LabelLayers(image_->size()));
    takeLabels(LabelLayers(image_->size()), {}, Uncertainty(image_->size()), false);
}

void Document::clearFrame() {
    edit("Clear the frame", [&] {
        emptyFrame();
        // Locked labels stay, and must not keep the rest from being carried again.
        now_.work.carried = !now_.work.labels.allZero() && frameCount() > 1;
    });
}

const Snapshot& Document::nextToRefine() const {
    if (!now_.resultIsCurrent) return now_;
    for (const auto& closed : now_.work.closed) {
        if (closed && !closed->resultIsCurrent) return *closed;
    }
    return now_;
}

CaseRequest Document::refineRequest(int number) const {
    Snapshot wanted = now_;
    wanted.open(number);
    return {inTime_ ? inTime_->at(number) : image_, std::move(wanted.work)};
}

bool Document::takeClosedResult(Work& work, std::uint64_t revision, const LiveResult& result) {
    for (std::shared_ptr<const Snapshot>& closed : work.closed) {
        if (!closed || closed->revision != revision) continue;
        closed =
            std::make_shared<const Snapshot>(Snapshot{closed->work, result, true, closed->edit, revision});
        return true;
    }
    return false;
}

void Document::editEveryFrame(const std::string& name, const std::function<void()>& change) {
    edit(name, [&, names = labelSet(), images = now_.work.images] {
        now_.forEachFrame([&] {
            now_.work.labelSet = names;
            now_.work.images = images;
            for (CaseImage& further : now_.work.images) further.showTimePoint(frame());
            const bool unchecked = now_.work.state() == FrameState::Carried;
            change();
            if (unchecked) now_.work.carried = true;
        });
    });
}

void Document::numberRevisions() {
    if (now_.revision == 0) now_.revision = ++lastNumber_;
    for (std::shared_ptr<const Snapshot>& closed : now_.work.closed) {
        if (!closed || closed->revision != 0) continue;
        Snapshot numbered = *closed;
        numbered.revision = ++lastNumber_;
        closed = std::make_shared<const Snapshot>(std::move(numbered));
    }
}

}  // namespace limn
