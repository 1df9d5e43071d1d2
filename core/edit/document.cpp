#include "core/edit/document.h"

#include <algorithm>
#include <utility>

#include "core/edit/label_algebra.h"
#include "core/edit/lasso.h"
#include "core/edit/layering.h"
#include "core/volume/objects.h"
#include "core/volume/overlap.h"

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

bool sameImages(const Work& a, const Work& b) {
    return std::ranges::equal(a.images, b.images, {}, &CaseImage::firstVoxels, &CaseImage::firstVoxels);
}

}  // namespace

Document::Document(std::shared_ptr<const Image> image, Work work, std::optional<LiveResult> result,
                   bool unsaved, std::optional<Past> past, std::shared_ptr<const ImagesInTime> inTime)
    : image_(std::move(image)),
      inTime_(std::move(inTime)),
      now_{std::move(work)},
      savedEdit_(unsaved ? 0 : now_.edit) {
    if ((inTime_ ? std::ssize(*inTime_) : 1) != frameCount())
        throw InputError("The work has another number of frames than the study",
                         "Open the study that it was made on");
    for (CaseImage& further : now_.work.images) further.showTimePoint(frame());
    for (const Size3& size :
         {scribbles().size(), now_.work.labels.size(), now_.work.predictionUncertainty.volume().size()})
        requireSize(size);
    for (const Work* each : now_.work.frames()) {
        noteLayers(now_.work.labelSet, each->scribbles);
        noteLayers(now_.work.labelSet, each->labels);
    }
    now_.work.scribbles = strokesInLayers(scribbles(), labelSet());
    now_.work.settings = withinLimits(now_.work.settings, geometry().box());
    if (result) requireSize(result->labels.size());
    now_ = Snapshot::of(std::move(now_.work), std::move(result));
    // Closed frames may come with the revisions of another document.
    for (const auto& closed : now_.work.closed)
        lastNumber_ = std::max(lastNumber_, closed ? closed->revision : 0);
    if (past) resume(std::move(*past));
    numberRevisions();
    lastDrawn_ = drawn();
}

Document::Subscription Document::subscribe(Listener listener) {
    std::erase_if(listeners_, [](const auto& held) { return held.expired(); });
    auto kept = std::make_shared<const Listener>(std::move(listener));
    listeners_.push_back(kept);
    return kept;
}

std::optional<SettledWork> Document::settled() const {
    if (!isSettledInEveryFrame()) return std::nullopt;
    return SettledWork{now_.work, now_.result, now_.edit};
}

void Document::beginGesture(std::string name) {
    endGesture();
    gesture_ = Gesture{std::move(name), now_};
}

void Document::endGesture() {
    if (!gesture_) return fillDraft();
    Gesture gesture = *std::exchange(gesture_, std::nullopt);
    const Snapshot before = now_;
    notify(before, commit(std::move(gesture.name), std::move(gesture.before)));
}

void Document::cancelGesture() {
    if (!gesture_) return;
    const Snapshot before = std::exchange(now_, std::move(gesture_->before));
    gesture_.reset();
    sketch_.reset();
    notify(before, false);
}

void Document::setDraft(std::optional<Contour> draft) {
    if (draft && draft->points().empty()) draft.reset();
    if (!draft && !draft_) return;
    draft_ = std::move(draft);
    notify(now_, false, true);
}

void Document::fillDraft() {
    if (!draft_) return;
    const Contour contour = *draft_;
    setDraft({});
    paint(lasso(geometry(), contour.normal(), contour.outline()), contour.ink);
}

void Document::paint(const Mask& mask, const Ink& ink) {
    const bool needsLabel = ink.kind == Ink::Kind::Scribble || ink.kind == Ink::Kind::Paint;
    const LabelInfo label = labelSet().describe(ink.label);
    if (needsLabel && (!labelSet().knows(ink.label) || label.locked || label.objects)) return;
    const int own = ink.label == kNoLabel ? ink.layer : label.layer;
    const int beneath = ink.over > kNoLabel ? labelSet().describe(*ink.over).layer : own;
    Ink applied = ink;
    if (label.objects) applied.label = kNoLabel;
    const bool everyLayer = ink.kind == Ink::Kind::Erase && ink.label == kNoLabel;
    const auto applyTo = [&](const LabelLayers& layers) {
        return layers.mapped(
            [&](const LabelVolume& volume, int layer) {
                return everyLayer || layer == own
                           ? inked(volume, mask, applied, ink.image ? *ink.image : *image(), layers[beneath])
                           : volume;
            },
            own + 1);
    };
    edit(ink.editName(), [&] {
        if (ink.isDirect()) return writeShown(applyTo);
        if (ink.kind == Ink::Kind::Scribble) acceptEarlierObjects(mask, ink.label);
        writeScribbles(applyTo(scribbles()));
    });
}

Label Document::nextObject() const {
    Label last = lastObjectOf(shown(), labelSet());
    for (const Work* each : now_.work.frames()) {
        for (const LabelLayers* layers : {&each->scribbles, &each->labels})
            last = std::max(last, lastObjectOf(*layers, labelSet()));
    }
    return objectAfter(last, labelSet());
}

void Document::acceptEarlierObjects(const Mask& mask, Label id) {
    if (!now_.resultIsCurrent || !labelSet().isObject(id) || mask.runs().empty()) return;
    const int layer = labelSet().objects()->layer;
    const Index3& start = mask.runs()[mask.runs().size() / 2].low;
    if (scribbles()[layer].allZero() || id <= lastObjectOf(shown(), labelSet()) ||
        !geometry().box().contains(start) || shown()[layer].at(start) != kNoLabel)
        return;
    now_.work.labelsAreCoarse = isCoarse();
    now_.work.labels.set(layer, shown()[layer]);
    now_.work.scribbles.set(layer, LabelVolume(image_->size()));
    outdateResult();
}

void Document::clearStrokes() {
    edit("Clear strokes", [&] { writeScribbles(LabelLayers(image_->size())); });
}

std::optional<Extents> Document::extentsNear(const Index3& voxel, int layer) const {
    std::vector<InLayer<Extents>> choices = now_.result.extents;
    std::erase_if(choices, [&](const auto& extents) { return extents.layer != layer; });
    if (!isSettled() || choices.empty()) return std::nullopt;
    return std::ranges::min(
               choices, {},
               [&](const auto& extents) {
                   return (geometry().centreOf(extents.value.voxel) - geometry().centreOf(voxel)).length();
               })
        .value;
}

void Document::chooseExtent(const SizeHint& hint, int layer) {
    if (!geometry().box().contains(hint.voxel) || scribbles()[layer].at(hint.voxel) == kNoLabel) return;
    edit("Other extent", [&] {
        std::erase_if(now_.work.hints, [&](const auto& held) {
            return held.layer == layer && held.value.voxel == hint.voxel;
        });
        now_.work.hints.push_back({hint, layer});
        outdateResult();
    });
}

bool Document::accept() {
    if (!isSettled()) return false;
    edit("Accept", [&] { acceptFrame(); });
    return true;
}

void Document::applyFinishing(const std::string& editName, const LabelVolume& labels, int layer) {
    requireSize(labels.size());
    for (const std::int64_t number : labels.bricksDifferingFrom(shown()[layer])) {
        if (!labels.brick(number)) continue;
        for (const auto& [id, extent] : labels.brick(number)->census) {
            if (const LabelInfo label = labelSet().describe(id); labelSet().knows(id) && label.layer != layer)
                throw InputError(label.name + " lies in another layer", "Move it to this one first");
        }
    }
    edit(editName, [&, before = shown()] {
        writeShown([&](LabelLayers layers) {
            layers.set(layer, labels);
            return layers;
        });
        dropChangedChecks(now_.work.checked, labelSet(), before, shown());
        noteLayers(now_.work.labelSet, now_.work.labels);
    });
}

void Document::replaceLabels(const std::string& editName, const LabelLayers& labels, const LabelSet& names) {
    edit(editName, [&] { takeLabels(labels, names, Uncertainty(image_->size()), false); });
}

void Document::adoptPrediction(const LiveResult& prediction) {
    edit("Open prediction",
         [&] { takeLabels(prediction.labels, {}, prediction.uncertainty, prediction.coarse); });
}

void Document::adoptProposal(const Proposal& proposal) {
    requireSize(proposal.labels.size());
    edit("Proposal", [&] {
        takeProposal(now_.work, proposal);
        outdateResult();
        now_.forgetResult();
    });
}

void Document::replaceScribbles(const LabelLayers& scribbles) {
    requireSize(scribbles.size());
    edit("Open strokes", [&] {
        Work next = now_.work;
        takeStrokes(next, scribbles);
        now_.work.labelSet = next.labelSet;
        writeScribbles(next.scribbles);
    });
}

void Document::setSettings(const RefineSettings& settings) {
    const RefineSettings next = withinLimits(settings, geometry().box());
    if (next == now_.work.settings) return;
    edit(next.region == now_.work.settings.region ? "Refinement settings" : "Region", [&] {
        if (next.region != now_.work.settings.region) keepMovedProposals();
        now_.work.settings = next;
        outdateResult();
    });
}

void Document::undo() {
    travel(&History::undo);
}

void Document::retract() {
    travel(&History::retract);
}

void Document::redo() {
    travel(&History::redo);
}

void Document::resume(Past past) {
    if (past.now.work.frameCount() != frameCount()) return;
    past.now.open(frame());
    const LabelSet then = std::exchange(past.now.work.labelSet, labelSet());
    const auto refinesAlike = [&](const LabelInfo& old) {
        const LabelInfo* label = labelSet().find(old.id);
        return !label || (label->layer == old.layer && label->evidence == old.evidence);
    };
    if (past.now.work != now_.work || then.locked() != labelSet().locked() ||
        !std::ranges::all_of(then, refinesAlike))
        return;
    past.history.replaceImages(now_.work.images);
    past.now.work.images = now_.work.images;
    past.history.followLabels(then, labelSet());
    savedEdit_ = hasUnsavedWork() ? 0 : past.now.edit;
    now_ = std::move(past.now);
    history_ = std::move(past.history);
    lastNumber_ = past.lastNumber;
}

Document::Past Document::past() const {
    Past past{gesture_ ? gesture_->before : now_, history_, lastNumber_};
    for (CaseImage& image : past.now.work.images) image = {image.source};
    past.history.replaceImages(past.now.work.images);
    return past;
}

void Document::markSaved(std::uint64_t edit) {
    savedEdit_ = edit;
    notify(now_, false);
}

bool Document::showResult(std::uint64_t revision, const LiveResult& result) {
    requireSize(result.labels.size());
    requireSize(result.uncertainty.volume().size());
    const Snapshot before = now_;
    const auto settle = [&](Snapshot& snapshot) {
        if (snapshot.revision != revision) return false;
        snapshot.result = result;
        snapshot.resultIsCurrent = true;
        return true;
    };
    if (takeClosedResult(now_.work, revision, result)) {
        if (gesture_) takeClosedResult(gesture_->before.work, revision, result);
        notify(before, false);
        return true;
    }
    const bool precedesGesture = gesture_ && settle(gesture_->before);
    if (!settle(now_) && !precedesGesture) return false;
    // Someone who scribbles without a pause still sees the result of the stroke before.
    if (!now_.resultIsCurrent && gesture_->before.work.labels == now_.work.labels) now_.result = result;
    history_.recount(gesture_ ? gesture_->before : now_);
    notify(before, false);
    return true;
}

void Document::showSketch(LabelLayers labels) {
    requireSize(labels.size());
    if (!gesture_) return;
    sketch_ = std::move(labels);
    notify(now_, false);
}

void Document::dropSketch() {
    sketch_.reset();
    notify(now_, false);
}

void Document::edit(const std::string& name, const std::function<void()>& change) {
    Snapshot before = now_;
    try {
        change();
        if (!std::ranges::equal(labelSet(), before.work.labelSet, {}, &LabelInfo::layer, &LabelInfo::layer))
            alignClosedFrames(now_.work);
        numberRevisions();
    } catch (...) {
        now_ = std::move(before);
        throw;
    }
    notify(before, !gesture_ && commit(name, before));
}

bool Document::commit(std::string name, Snapshot before) {
    if (now_.work == before.work && sameImages(now_.work, before.work)) {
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
    sketch_.reset();
    notify(before, now_.edit != before.edit);
}

void Document::acceptFrame() {
    now_.work.predictionUncertainty = Uncertainty(image_->size());
    now_.work.proposed.clear();
    acceptResult();
}

void Document::acceptResult() {
    now_.work.carried = false;
    now_.work.labelsAreCoarse = isCoarse();
    for (const auto& entry : scribbles().census()) now_.work.proposed.erase(entry.first);
    writeLabels(shown());
    now_.work.scribbles = LabelLayers(image_->size());
    outdateResult();
}

void Document::writeScribbles(const LabelLayers& proposed) {
    const std::set<Label> locked = lockedIn(now_.work.labels, labelSet());
    LabelLayers allowed =
        keepLocked(scribbles(), proposed, locked).mapped([&](const LabelVolume& strokes, int layer) {
            return now_.work.vouchedIn(layer).allowedOf(
                keepOffLocked(scribbles()[layer], strokes, now_.work.labels[layer], locked),
                scribbles()[layer]);
        });
    if (allowed == scribbles()) return;
    now_.work.scribbles = std::move(allowed);
    outdateResult();
}

void Document::writeLabels(const LabelLayers& proposed) {
    LabelLayers allowed = keepLocked(now_.work.labels, proposed, lockedIn(now_.work.labels, labelSet()));
    if (allowed == now_.work.labels) return;
    if (!now_.work.proposed.empty()) {
        Census before = now_.work.labels.census(), after = allowed.census();
        std::erase_if(now_.work.proposed,
                      [&](const auto& entry) { return before[entry.first] != after[entry.first]; });
    }
    now_.work.labels = std::move(allowed);
    outdateResult();
}

void Document::keepMovedProposals() {
    const std::set<Label> moved = movedLabels(now_.work, shown());
    if (moved.empty()) return;
    std::map<Label, Label> gone;
    for (const Label id : moved) gone[id] = kNoLabel;
    now_.work.labelsAreCoarse = isCoarse();
    now_.work.labels = renumbered(now_.work.labels, gone)
                           .mapped([&](const LabelVolume& rest,
                                       int layer) { return over(only(shown()[layer], moved), rest); },
                                   shown().count());
    outdateResult();
}

void Document::writeShown(const std::function<LabelLayers(const LabelLayers&)>& rewrite) {
    LabelLayers next = keepLocked(shown(), rewrite(shown()), lockedIn(shown(), labelSet()));
    if (next == shown()) return;
    if (!now_.resultIsCurrent) keepMovedProposals();
    now_.work.carried = false;
    now_.result.labels = std::move(next);
    if (now_.resultIsCurrent) {
        acceptResult();
    } else {
        writeLabels(rewrite(now_.work.labels));
    }
}

void Document::takeLabels(const LabelLayers& labels, const LabelSet& names, const Uncertainty& uncertainty,
                          bool coarse) {
    requireSize(labels.size());
    now_.work.labelsAreCoarse = coarse || (now_.work.labelsAreCoarse && !labelSet().locked().empty());
    now_.work.predictionUncertainty = uncertainty;
    now_.work.proposed.clear();
    now_.work.carried = false;
    keepChecksOf(now_.work.checked, labelSet().locked());
    limn::takeLabels(now_.work, labels, names);
    outdateResult();
    now_.forgetResult();
}

void Document::outdateResult() {
    now_.revision = ++lastNumber_;
    now_.resultIsCurrent = false;
    std::erase_if(now_.work.hints, [&](const InLayer<SizeHint>& hint) {
        const Index3& voxel = hint.value.voxel;
        return !geometry().box().contains(voxel) || scribbles()[hint.layer].at(voxel) == kNoLabel;
    });
    if (scribbles().allZero()) now_.forgetResult();
}

void Document::requireSize(const Size3& size) const {
    if (size != image_->size()) {
        throw InputError("The labels have another size than the study",
                         "Open the labels made for this study");
    }
}

void Document::notify(const Snapshot& before, bool editFinished, bool drafted) {
    const bool otherFrame = before.work.frame != frame();
    if (otherFrame || now_.resultIsCurrent || before.work.labelSet != labelSet() ||
        !unsharedBox(before.work.labels, now_.work.labels).empty())
        sketch_.reset();
    const Change change{
        unsharedBox(before.work.scribbles, scribbles()),
        unsharedBox(before.result.labels, shown()),
        unsharedBox(before.result.uncertainty.volume(), uncertainty().volume()),
        before.work.labelSet != labelSet(),
        before.work.settings != settings(),
        editFinished,
        !sameImages(before.work, now_.work),
        unsharedBox(lastDrawn_, drawn()),
        before.work.proposed != now_.work.proposed,
        otherFrame,
        !std::ranges::equal(before.work.closed, now_.work.closed) && (editFinished || !otherFrame),
        drafted || before.work.checked != now_.work.checked};
    lastDrawn_ = drawn();
    // A copy, since a listener may subscribe another.
    for (const auto& held : std::vector(listeners_)) {
        if (const auto listener = held.lock()) (*listener)(change);
    }
}

}  // namespace limn
