#include "core/volume/label_set.h"

#include <algorithm>
#include <stdexcept>

#include "core/base/error.h"

namespace limn {

LabelInfo LabelInfo::standard(Label id) {
    return {id, "Label " + std::to_string(id), defaultColour(id)};
}

const LabelInfo* LabelSet::find(Label id) const {
    const auto found = held().places.find(id);
    return found == held().places.end() ? nullptr : &held().labels[found->second];
}

LabelInfo LabelSet::describe(Label id) const {
    if (const LabelInfo* label = find(id)) return *label;
    if (!isObject(id)) return LabelInfo::standard(id);
    const LabelInfo& kind = *objects();
    return {id,
            kind.name + ' ' + std::to_string(id),
            defaultColour(id),
            kind.visible,
            kind.locked,
            kind.layer,
            kind.evidence};
}

Label LabelSet::ignored() const {
    const auto found = std::ranges::find(*this, "ignore", &LabelInfo::name);
    return found == end() ? kNoLabel : found->id;
}

std::set<Label> LabelSet::locked() const {
    std::set<Label> ids;
    for (const LabelInfo& label : *this) {
        if (label.locked) ids.insert(label.id);
    }
    return ids;
}

int LabelSet::layerCount() const {
    return empty() ? 1 : std::ranges::max_element(*this, {}, &LabelInfo::layer)->layer + 1;
}

int LabelSet::freeLayer() const {
    for (int layer = 0; layer < kMaxLayers; ++layer) {
        if (std::ranges::find(*this, layer, &LabelInfo::layer) == end()) return layer;
    }
    throw InputError("All " + std::to_string(kMaxLayers) + " layers are in use",
                     "Put labels that do not overlap into one layer");
}

Label LabelSet::freeIdFrom(Label first) const {
    Label id = first;
    const auto& places = held().places;
    for (auto taken = places.lower_bound(first); taken != places.end() && taken->first == id; ++taken) ++id;
    if (id > kMaxLabel) throw InputError("Every label id is in use", "Delete a label first");
    return id;
}

const LabelInfo& LabelSet::addObjects(std::string name) {
    if (!objects())
        put({.id = freeIdFrom(kAboveObjects),
             .name = std::move(name),
             .colour = defaultColour(1),
             .layer = freeLayer(),
             .objects = true});
    return *objects();
}

void LabelSet::put(LabelInfo label) {
    if (label.id == kNoLabel || label.id > kMaxLabel) throw std::invalid_argument("not a label's id");
    if (label.layer < 0 || label.layer >= kMaxLayers) throw std::invalid_argument("not a layer's number");
    if (const LabelInfo* old = find(label.id); old && *old == label) return;
    auto& [labels, places, kind] = unshared();
    if (kind == kNoLabel || kind == label.id) kind = label.objects ? label.id : kNoLabel;
    label.objects = label.id == kind;
    const auto [place, isNew] = places.emplace(label.id, labels.size());
    (isNew ? labels.emplace_back() : labels[place->second]) = std::move(label);
}

void LabelSet::putName(LabelInfo label) {
    if (const LabelInfo* old = find(label.id)) {
        label.locked = old->locked;
        label.layer = old->layer;
        label.evidence = old->evidence;
        label.objects = old->objects;
    }
    put(std::move(label));
}

void LabelSet::ensure(Label id) {
    if (!contains(id)) put(LabelInfo::standard(id));
}

void LabelSet::remove(const std::set<Label>& ids) {
    if (std::ranges::none_of(ids, [&](Label id) { return contains(id); })) return;
    auto& [labels, places, kind] = unshared();
    std::erase_if(labels, [&](const LabelInfo& label) { return ids.contains(label.id); });
    for (const Label id : ids) places.erase(id);
    if (ids.contains(kind)) kind = kNoLabel;
    for (std::size_t place = 0; place < labels.size(); ++place) places[labels[place].id] = place;
}

LabelSet::Held& LabelSet::unshared() {
    // Taking a share, unlike merely counting them, orders this after the reads of a thread that has let go.
    const bool alone = std::shared_ptr(held_).use_count() == 2;
    if (!alone) held_ = std::make_shared<Held>(held());
    return *held_;
}

}  // namespace limn
