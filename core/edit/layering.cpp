#include "core/edit/layering.h"

#include <format>
#include <utility>

#include <algorithm>
#include "core/edit/label_algebra.h"
#include "core/edit/proposal.h"
#include "core/volume/objects.h"
#include "core/volume/overlap.h"

namespace limn {
namespace {

LabelVolume without(const LabelVolume& volume, Label id) {
    return renumbered(volume, {{id, kNoLabel}});
}

bool liesInLayers(const LabelLayers& layers, const LabelSet& names) {
    return std::ranges::all_of(layers.layerOfEach(), [&](const auto& entry) {
        return entry.first == kBackgroundStroke || names.describe(entry.first).layer == entry.second;
    });
}

/// Returns whether anything had to move.
bool alignFrame(Work& frame, const LabelSet& names) {
    if (liesInLayers(frame.labels, names) && liesInLayers(frame.scribbles, names)) return false;
    const Census strokes = frame.scribbles.census();
    frame.labels = repacked(frame.labels, names);
    frame.scribbles = strokesInLayers(frame.scribbles, names);
    if (!liesInLayers(frame.labels, names) || frame.scribbles.census() != strokes)
        throw InputError(std::format("Labels that would share a layer overlap in frame {}", frame.frame + 1),
                         "Choose another layer, or erase where they meet");
    return true;
}

}  // namespace

LabelLayers strokesInLayers(const LabelLayers& scribbles, const LabelSet& labels) {
    LabelLayers placed = scribbles;
    for (int from = 0; from < scribbles.count(); ++from) {
        for (const auto& entry : scribbles[from].census()) {
            const Label id = entry.first;
            const int to = labels.describe(id).layer;
            if (id == kBackgroundStroke || to == from) continue;
            placed.set(from, without(placed[from], id));
            placed.set(to, over(only(scribbles[from], {id}), placed[to]));
        }
    }
    return placed;
}

void takeLabels(Work& work, const LabelLayers& labels, const LabelSet& names) {
    const std::set<Label> locked = lockedIn(work.labels, work.labelSet);
    const Census scribbled = work.scribbles.census();
    for (LabelInfo named : names) {
        named.locked = false;
        // A file lists objects one by one, under the names that they have anyway.
        if (work.labelSet.isObject(named.id) && named.name.ends_with(std::to_string(named.id))) continue;
        if (!locked.contains(named.id)) work.labelSet.putName(std::move(named));
    }
    // So many ids without names can only be objects.
    if (names.empty() && labels.count() == 1 && !work.labelSet.objects() &&
        labels.census().size() >= kAboveObjects) {
        if (const LabelInfo* first = work.labelSet.find(1);
            first && *first == LabelInfo::standard(1) && !scribbled.contains(1))
            work.labelSet.remove(1);
        work.labelSet.addObjects("Object");
    }
    keepKindApart(work.labelSet, labels);
    LabelSet wishes = work.labelSet;
    if (labels.count() > 1) {
        noteLayers(wishes, labels);
        std::set<Label> objects;
        for (const LabelInfo& label : wishes) {
            if (work.labelSet.isObject(label.id)) objects.insert(label.id);
        }
        wishes.remove(objects);
        for (const LabelInfo& label : work.labelSet) {
            if (label.locked || scribbled.contains(label.id)) wishes.put(label);
        }
    }
    work.labels = keepLocked(work.labels, repacked(labels, wishes), locked);
    noteLayers(work.labelSet, work.labels);
    work.scribbles = strokesInLayers(work.scribbles, work.labelSet);
}

void takeLabels(Snapshot& now, const LabelsInTime& frames, const LabelSet& names) {
    const int present = now.work.frame;
    const RefineSettings settings = now.work.settings;
    for (int frame = 0; frame < std::ssize(frames); ++frame) {
        now.open(frame);
        Work& work = now.work;
        takeLabels(work, frames[frame].voxels, frame == 0 ? names : LabelSet());
        keepChecksOf(work.checked, work.labelSet.locked());
        work.carried = frames[frame].carried;
        work.proposed =
            work.carried ? Proposal::of(frames[frame].voxels, work.labelSet).trust : LabelTrusts();
        for (const Label id : work.labelSet.locked()) work.proposed.erase(id);
        work.predictionUncertainty = Uncertainty(work.labels.size());
        work.labelsAreCoarse = work.labelsAreCoarse && !work.labelSet.locked().empty();
        now.forgetResult();
        now.revision = 0;
    }
    now.open(present);
    now.work.settings = settings;
    if (alignFrame(now.work, now.work.labelSet)) now.forgetResult();
    alignClosedFrames(now.work);
}

void alignClosedFrames(Work& work) {
    for (std::shared_ptr<const Snapshot>& closed : work.closed) {
        if (!closed) continue;
        if (Work own = closed->work; alignFrame(own, work.labelSet))
            closed = std::make_shared<const Snapshot>(Snapshot::of(std::move(own)));
    }
}

void takeStrokes(Work& work, const LabelLayers& scribbles) {
    const LabelSet before = work.labelSet;
    noteLayers(work.labelSet, scribbles);
    noteLayers(work.labelSet, work.labels);
    for (const LabelInfo& label : before) {
        if (label.locked || scribbles.count() == 1) work.labelSet.put(label);
    }
    work.scribbles = strokesInLayers(scribbles, work.labelSet);
    if (scribbles.count() > 1) return;
    const LabelVolume background = only(scribbles[0], {kBackgroundStroke});
    for (int layer = 1; layer < work.labelSet.layerCount(); ++layer) {
        if (!work.scribbles[layer].allZero() || !work.labels[layer].allZero())
            work.scribbles.set(layer, over(work.scribbles[layer], background));
    }
}

std::optional<Label> obstacleTo(const Work& work, const LabelLayers& shown, Label id, int layer) {
    const int from = work.labelSet.describe(id).layer;
    const LabelVolume own = over(only(work.scribbles[from], {id}), only(shown[from], {id}));
    for (const LabelLayers* others : {&shown, &work.labels, &work.scribbles}) {
        const auto shared = sharedVoxels(own, (*others)[layer]);
        if (!shared.empty()) return shared.begin()->first;
    }
    return std::nullopt;
}

void moveLabel(Work& work, const LabelLayers& shown, Label id, int layer,
               const std::optional<LabelVolume>& earlier) {
    LabelInfo label = work.labelSet.describe(id);
    if (layer < 0 || layer >= kMaxLayers)
        throw InputError(std::format("A case has at most {} layers", kMaxLayers), "Choose one of those");
    if (const std::optional<Label> other = obstacleTo(work, shown, id, layer)) {
        throw InputError(std::format("{} overlaps {} in layer {}", label.name,
                                     *other == kBackgroundStroke ? "a background stroke"
                                                                 : work.labelSet.describe(*other).name,
                                     layer + 1),
                         "Choose another layer, or erase where they meet");
    }
    const int from = std::exchange(label.layer, layer);
    const LabelVolume own = only(shown[from], {id});
    LabelVolume left = without(work.labels[from], id);
    if (earlier) {
        // What was there before, wherever the label now is, and only for labels that are still in that layer.
        std::set<Label> staying;
        for (const LabelInfo& other : work.labelSet) {
            if (other.id != id && other.layer == from && !other.locked) staying.insert(other.id);
        }
        left = over(left, within(only(*earlier, staying), only(work.labels[from], {id})));
    }
    work.labels.set(from, std::move(left));
    work.labels.set(layer, over(own, work.labels[layer]));
    work.labelSet.put(std::move(label));
    work.scribbles = strokesInLayers(work.scribbles, work.labelSet);
}

}  // namespace limn
