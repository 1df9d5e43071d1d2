#include "core/edit/document.h"

#include <algorithm>
#include <utility>

#include "core/edit/label_algebra.h"

namespace limn {
namespace {

double withinLimits(double factor) {
    if (std::isnan(factor)) return 1;
    return std::clamp(factor, RefineSettings::kLeastFactor, RefineSettings::kGreatestFactor);
}

RefineSettings withinLimits(RefineSettings settings, const Box& study) {
    for (double* factor : {&settings.smoothness, &settings.edgeSensitivity, &settings.reach}) {
        *factor = withinLimits(*factor);
    }
    if (settings.region) settings.region = settings.region->intersected(study);
    if (settings.region && settings.region->empty()) settings.region.reset();
    return settings;
}

}  // namespace

Document::Document(std::shared_ptr<const Image> image, Work work, std::optional<LabelVolume> shown,
                   bool unsaved, std::optional<Past> past)
    : image_(std::move(image)),
      now_{std::move(work), Doubt(image_->size()), {LabelVolume(), Doubt()}},
      savedEdit_(unsaved ? 0 : now_.edit) {
    for (const LabelVolume* volume : {&now_.work.scribbles, &now_.work.labels}) {
        requireSize(*volume);
        listLabelsOf(*volume);
    }
    now_.work.settings = withinLimits(now_.work.settings, geometry().box());
    now_.forgetResult();
    if (shown && !now_.resultIsCurrent) {
        requireSize(*shown);
        now_.result.labels = std::move(*shown);
        now_.resultIsCurrent = true;
    }
    if (past) resume(std::move(*past));
    lastDrawn_ = drawn();
}

Document::Subscription Document::subscribe(Listener listener) {
    std::erase_if(listeners_, [](const auto& held) { return held.expired(); });
    auto kept = std::make_shared<const Listener>(std::move(listener));
    listeners_.push_back(kept);
    return kept;
}

std::optional<SettledWork> Document::settled() const {
    if (!isSettled()) return std::nullopt;
    return SettledWork{now_.work, shown(), isCoarse(), now_.edit};
}

void Document::beginGesture(std::string name) {
    endGesture();
    gesture_ = Gesture{std::move(name), now_};
}

void Document::endGesture() {
    if (!gesture_) return;
    Gesture gesture = *std::exchange(gesture_, std::nullopt);
    const Snapshot before = now_;
    notify(before, commit(std::move(gesture.name), std::move(gesture.before)));
}

void Document::cancelGesture() {
    if (!gesture_) return;
    const Snapshot before = std::exchange(now_, std::move(gesture_->before));
    gesture_.reset();
    provisional_.reset();
    notify(before, false);
}

void Document::paint(const Mask& mask, const Ink& ink) {
    const bool needsLabel = ink.kind == Ink::Kind::Scribble || ink.kind == Ink::Kind::Paint;
    if (needsLabel && !labelSet().contains(ink.label)) return;
    const auto applyTo = [&](const LabelVolume& volume) { return inked(volume, mask, ink, *image_); };
    edit(ink.editName(),
         [&] { ink.isDirect() ? writeShown(applyTo) : writeScribbles(applyTo(scribbles())); });
}

void Document::clearStrokes() {
    edit("Clear strokes", [&] { writeScribbles(LabelVolume(image_->size())); });
}

std::optional<Extents> Document::extentsNear(const Index3& voxel) const {
    if (!isSettled() || now_.result.extents.empty()) return std::nullopt;
    return std::ranges::min(now_.result.extents, {}, [&](const Extents& extents) {
        return (geometry().centreOf(extents.voxel) - geometry().centreOf(voxel)).length();
    });
}

void Document::chooseExtent(const SizeHint& hint) {
    if (!geometry().box().contains(hint.voxel) || scribbles().at(hint.voxel) == kNoLabel) return;
    edit("Other extent", [&] {
        std::erase_if(now_.work.hints, [&](const SizeHint& held) { return held.voxel == hint.voxel; });
        now_.work.hints.push_back(hint);
        outdateResult();
    });
}

bool Document::accept() {
    if (!isSettled()) return false;
    edit("Accept", [&] {
        now_.predictionDoubt = Doubt(image_->size());
        acceptResult();
    });
    return true;
}

void Document::applyFinishing(const std::string& editName, const LabelVolume& labels) {
    requireSize(labels);
    edit(editName, [&] {
        writeShown([&](const LabelVolume&) { return labels; });
        listLabelsOf(now_.work.labels);
    });
}

void Document::replaceLabels(const std::string& editName, const LabelVolume& labels, const LabelSet& names) {
    edit(editName, [&] { takeLabels(labels, names, Doubt(image_->size()), false); });
}

void Document::adoptPrediction(const LiveResult& prediction) {
    edit("Open prediction", [&] { takeLabels(prediction.labels, {}, prediction.doubt, prediction.coarse); });
}

void Document::replaceScribbles(const LabelVolume& scribbles) {
    requireSize(scribbles);
    edit("Open strokes", [&] {
        writeScribbles(scribbles);
        listLabelsOf(now_.work.scribbles);
    });
}

void Document::setLabelSet(const std::string& editName, const LabelSet& labelSet) {
    edit(editName, [&] {
        const LabelSet old = now_.work.labelSet;
        LabelSet next = labelSet;
        for (const LabelInfo& label : old) {
            if (next.contains(label.id)) continue;
            if (label.locked) {
                next.put(label);
                continue;
            }
            if (!scribbles().allZero()) now_.result.labels = relabelled(shown(), label.id, kNoLabel);
            writeLabels(relabelled(now_.work.labels, label.id, kNoLabel));
            writeScribbles(relabelled(scribbles(), label.id, kNoLabel));
        }
        if (next.locked() != old.locked()) {
            now_.work.labels = keepLocked(shown(), now_.work.labels, next.locked());
            now_.work.labelsAreCoarse = isCoarse();
            outdateResult();
        }
        now_.work.labelSet = std::move(next);
    });
}

void Document::setSettings(const RefineSettings& settings) {
    const RefineSettings next = withinLimits(settings, geometry().box());
    if (next == now_.work.settings) return;
    edit(next.region == now_.work.settings.region ? "Refinement settings" : "Region", [&] {
        now_.work.settings = next;
        outdateResult();
    });
}

void Document::undo() {
    travel(&History::undo);
}

void Document::redo() {
    travel(&History::redo);
}

void Document::resume(Past past) {
    const LabelSet then = std::exchange(past.now.work.labelSet, labelSet());
    if (past.now.work != now_.work || then.locked() != labelSet().locked()) return;
    past.history.followLabels(then, labelSet());
    savedEdit_ = hasUnsavedWork() ? 0 : past.now.edit;
    now_ = std::move(past.now);
    history_ = std::move(past.history);
    lastNumber_ = past.lastNumber;
}

void Document::markSaved(std::uint64_t edit) {
    savedEdit_ = edit;
    notify(now_, false);
}

RefineRequest Document::refineRequest() const {
    return {image_, scribbles(), now_.work.labels, labelSet().locked(), settings(), now_.work.hints};
}

bool Document::showResult(std::uint64_t revision, const LiveResult& result) {
    requireSize(result.labels);
    requireSize(result.doubt.volume());
    const Snapshot before = now_;
    const auto settle = [&](Snapshot& snapshot) {
        if (snapshot.revision != revision) return false;
        snapshot.result = result;
        snapshot.resultIsCurrent = true;
        return true;
    };
    const bool precedesGesture = gesture_ && settle(gesture_->before);
    if (!settle(now_) && !precedesGesture) return false;
    // Someone who scribbles without a pause still sees the result of the stroke before.
    if (!now_.resultIsCurrent && gesture_->before.work.labels == now_.work.labels) now_.result = result;
    history_.recount(gesture_ ? gesture_->before : now_);
    notify(before, false);
    return true;
}

void Document::showProvisional(LabelVolume labels) {
    requireSize(labels);
    if (!gesture_) return;
    provisional_ = std::move(labels);
    notify(now_, false);
}

void Document::dropProvisional() {
    provisional_.reset();
    notify(now_, false);
}

void Document::edit(const std::string& name, const std::function<void()>& change) {
    Snapshot before = now_;
    try {
        change();
    } catch (...) {
        now_ = std::move(before);
        throw;
    }
    notify(before, !gesture_ && commit(name, before));
}

bool Document::commit(std::string name, Snapshot before) {
    if (now_.work == before.work) {
        now_ = std::move(before);
        return false;
    }
    now_.edit = ++lastNumber_;
    history_.record(std::move(name), std::move(before), now_);
    return true;
}

void Document::travel(void (History::*step)(Snapshot&)) {
    endGesture();
    const Snapshot before = now_;
    (history_.*step)(now_);
    provisional_.reset();
    notify(before, now_.edit != before.edit);
}

void Document::acceptResult() {
    now_.work.labelsAreCoarse = isCoarse();
    writeLabels(shown());
    now_.work.scribbles = LabelVolume(image_->size());
    outdateResult();
}

void Document::writeScribbles(LabelVolume proposed) {
    const std::set<Label> locked = labelSet().locked();
    proposed = keepLocked(scribbles(), std::move(proposed), locked);
    proposed = keepOffLocked(scribbles(), std::move(proposed), now_.work.labels, locked);
    if (proposed == scribbles()) return;
    now_.work.scribbles = std::move(proposed);
    outdateResult();
}

void Document::writeLabels(const LabelVolume& proposed) {
    LabelVolume allowed = keepLocked(now_.work.labels, proposed, labelSet().locked());
    if (allowed == now_.work.labels) return;
    now_.work.labels = std::move(allowed);
    outdateResult();
}

void Document::writeShown(const std::function<LabelVolume(const LabelVolume&)>& rewrite) {
    LabelVolume next = keepLocked(shown(), rewrite(shown()), labelSet().locked());
    if (next == shown()) return;
    now_.result.labels = std::move(next);
    if (now_.resultIsCurrent) {
        acceptResult();
    } else {
        writeLabels(rewrite(now_.work.labels));
    }
}

void Document::takeLabels(const LabelVolume& labels, const LabelSet& names, const Doubt& doubt, bool coarse) {
    requireSize(labels);
    for (LabelInfo label : names) {
        label.locked = false;
        if (!labelSet().describe(label.id).locked) now_.work.labelSet.put(std::move(label));
    }
    now_.work.labelsAreCoarse = coarse || (now_.work.labelsAreCoarse && !labelSet().locked().empty());
    now_.predictionDoubt = doubt;
    writeLabels(labels);
    listLabelsOf(now_.work.labels);
    outdateResult();
    now_.forgetResult();
}

void Document::outdateResult() {
    now_.revision = ++lastNumber_;
    now_.resultIsCurrent = false;
    std::erase_if(now_.work.hints, [&](const SizeHint& hint) {
        return !geometry().box().contains(hint.voxel) || scribbles().at(hint.voxel) == kNoLabel;
    });
    if (scribbles().allZero()) now_.forgetResult();
}

void Document::listLabelsOf(const LabelVolume& volume) {
    for (const auto& entry : volume.census()) {
        if (entry.first != kBackgroundStroke) now_.work.labelSet.ensure(entry.first);
    }
}

void Document::requireSize(const LabelVolume& volume) const {
    if (volume.size() != image_->size()) {
        throw InputError("The labels have another size than the study",
                         "Open the labels made for this study");
    }
}

void Document::notify(const Snapshot& before, bool editFinished) {
    if (now_.resultIsCurrent || before.work.labelSet != labelSet() ||
        !unsharedBox(before.work.labels, now_.work.labels).empty())
        provisional_.reset();
    const Change change{unsharedBox(before.work.scribbles, scribbles()),
                        unsharedBox(before.result.labels, shown()),
                        unsharedBox(before.result.doubt.volume(), doubt().volume()),
                        before.work.labelSet != labelSet(),
                        before.work.settings != settings(),
                        editFinished,
                        unsharedBox(lastDrawn_, drawn())};
    lastDrawn_ = drawn();
    // A copy, since a listener may subscribe another.
    for (const auto& held : std::vector(listeners_)) {
        if (const auto listener = held.lock()) (*listener)(change);
    }
}

}  // namespace limn
