#include "core/edit/layering.h"

#include <format>
#include <utility>

#include "core/edit/label_algebra.h"
#include "core/volume/objects.h"
#include "core/volume/overlap.h"

namespace limn {
namespace {

LabelVolume without(const LabelVolume& volume, Label id) {
    return renumbered(volume, {{id, kNoLabel}});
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
    LabelSet wishes = work.labelSet;
    if (labels.count() > 1) {
        noteLayers(wishes, labels);
        for (const LabelInfo& label : LabelSet(wishes)) {
            if (work.labelSet.isObject(label.id)) wishes.remove(label.id);
        }
        for (const LabelInfo& label : work.labelSet) {
            if (label.locked || scribbled.contains(label.id)) wishes.put(label);
        }
    }
    work.labels = keepLocked(work.labels, repacked(labels, wishes), locked);
    noteLayers(work.labelSet, work.labels);
    work.scribbles = strokesInLayers(work.scribbles, work.labelSet);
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
