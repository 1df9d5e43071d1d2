#include "core/volume/overlap.h"

#include <algorithm>
#include <format>
#include <numeric>

#include "core/base/error.h"

namespace limn {
namespace {

constexpr std::size_t kIds = std::size_t{1} << 16;

}  // namespace

LabelVolume renumbered(const LabelVolume& labels, const std::map<Label, Label>& mapping) {
    std::vector<Label> table(kIds);
    std::iota(table.begin(), table.end(), kNoLabel);
    for (const auto& [from, to] : mapping) table[from] = to;

    LabelVolume result = labels;
    for (std::int64_t number = 0; number < labels.brickCount(); ++number) {
        const LabelVolume::BrickPtr& brick = labels.brick(number);
        const auto changes = [&](const auto& entry) { return table[entry.first] != entry.first; };
        const auto goes = [&](const auto& entry) { return table[entry.first] == kNoLabel; };
        if (!brick || std::ranges::none_of(brick->census, changes)) continue;
        if (std::ranges::all_of(brick->census, goes)) {
            result.setBrick(number, nullptr);
            continue;
        }
        std::vector<Label> voxels = labels.read(labels.brickBox(number));
        for (Label& voxel : voxels) voxel = table[voxel];
        result.write(labels.brickBox(number), voxels);
    }
    return result;
}

LabelLayers renumbered(const LabelLayers& labels, const std::map<Label, Label>& mapping) {
    return labels.mapped([&](const LabelVolume& layer, int) { return renumbered(layer, mapping); });
}

LabelVolume only(const LabelVolume& labels, const std::set<Label>& kept) {
    std::map<Label, Label> dropped;
    for (const auto& entry : labels.census()) {
        if (!kept.contains(entry.first)) dropped[entry.first] = kNoLabel;
    }
    return dropped.empty() ? labels : renumbered(labels, dropped);
}

LabelVolume over(const LabelVolume& top, LabelVolume bottom) {
    for (std::int64_t number = 0; number < top.brickCount(); ++number) {
        if (!top.brick(number)) continue;
        if (!bottom.brick(number)) {
            bottom.setBrick(number, top.brick(number));
            continue;
        }
        const Box box = top.brickBox(number);
        std::vector<Label> voxels = top.read(box);
        std::ranges::transform(voxels, bottom.read(box), voxels.begin(),
                               [](Label upper, Label lower) { return upper != kNoLabel ? upper : lower; });
        bottom.write(box, voxels);
    }
    return bottom;
}

std::map<Label, std::int64_t> sharedVoxels(const LabelVolume& labels, const LabelVolume& others) {
    std::map<Label, std::int64_t> shared;
    for (std::int64_t number = 0; number < labels.brickCount(); ++number) {
        if (!labels.brick(number) || !others.brick(number)) continue;
        const auto &ours = labels.brick(number)->voxels, &theirs = others.brick(number)->voxels;
        for (const auto& [other, extent] : others.brick(number)->census) {
            std::int64_t count = 0;
            const Box padded = labels.paddedBrickBox(number);
            forEachRow(extent.box, [&](const Index3& row) {
                const std::int64_t first = padded.offsetOf(row), end = first + extent.box.size().x;
                for (std::int64_t i = first; i < end; ++i) count += ours[i] != kNoLabel && theirs[i] == other;
            });
            if (count > 0) shared[other] += count;
        }
    }
    return shared;
}

void LayerPacker::add(const LabelVolume& labels, const LabelSet& wishes) {
    std::map<int, std::set<Label>> groups;
    for (const auto& entry : labels.census()) groups[wishes.describe(entry.first).layer].insert(entry.first);
    std::set<Label> displaced;
    for (auto& [wish, ids] : groups) {
        for (const auto& entry : sharedVoxels(layers_[wish], only(labels, ids)))
            displaced.insert(ids.extract(entry.first));
        layers_.set(wish, over(only(labels, ids), layers_[wish]));
    }
    for (const Label id : displaced) {
        const LabelVolume one = only(labels, {id});
        for (int layer = 0; !tryToPut(one, layer);) {
            if (++layer < kMaxLayers) continue;
            throw InputError(
                std::format("The labels overlap so much that they need more than {} layers", kMaxLayers),
                "Leave some of them out");
        }
    }
}

bool LayerPacker::tryToPut(const LabelVolume& labels, int layer) {
    if (!sharedVoxels(layers_[layer], labels).empty()) return false;
    layers_.set(layer, over(labels, layers_[layer]));
    return true;
}

LabelLayers repacked(const LabelLayers& labels, const LabelSet& wishes) {
    LayerPacker packer(labels.size());
    for (const LabelVolume& layer : labels) packer.add(layer, wishes);
    return packer.layers();
}

void noteLayers(LabelSet& names, const LabelLayers& labels) {
    std::map<Label, int> layers;
    for (int layer = 0; const LabelVolume& volume : labels) {
        const bool holdsObjects = names.objects() && names.objects()->layer == layer;
        for (std::int64_t number = 0; number < volume.brickCount(); ++number) {
            if (!volume.brick(number)) continue;
            for (const auto& [id, extent] : volume.brick(number)->census) {
                if (id != kBackgroundStroke && !(holdsObjects && names.isObject(id)))
                    layers.emplace(id, layer);
            }
        }
        ++layer;
    }
    for (const auto& [id, layer] : layers) {
        LabelInfo label = names.contains(id) ? names.describe(id) : LabelInfo::standard(id);
        label.layer = layer;
        names.put(std::move(label));
    }
}

bool anyOverlap(const LabelsInTime& frames) {
    return std::ranges::any_of(
        frames, [](const FrameLabels& frame) { return Flattened(frame.voxels).overlapping > 0; });
}

Flattened::Flattened(const LabelLayers& layers) : labels(layers[0]) {
    if (layers.count() == 1) return;
    std::vector<std::int64_t> voxelsOf(kIds);
    for (const auto& [id, extent] : layers.census()) voxelsOf[id] = extent.voxels;
    const auto wins = [&](Label a, Label b) { return std::pair(voxelsOf[a], b) < std::pair(voxelsOf[b], a); };

    std::vector<bool> involved(kIds);
    for (std::int64_t number = 0; number < labels.brickCount(); ++number) {
        const Box box = labels.brickBox(number);
        std::vector<bool> contested;
        for (int layer = 1; layer < layers.count(); ++layer) {
            if (!layers[layer].brick(number)) continue;
            if (!labels.brick(number)) {
                labels.setBrick(number, layers[layer].brick(number));
                continue;
            }
            std::vector<Label> held = labels.read(box);
            const std::vector<Label> more = layers[layer].read(box);
            contested.resize(held.size());
            for (std::size_t i = 0; i < held.size(); ++i) {
                if (more[i] == kNoLabel) continue;
                if (held[i] != kNoLabel) contested[i] = involved[held[i]] = involved[more[i]] = true;
                if (held[i] == kNoLabel || wins(more[i], held[i])) held[i] = more[i];
            }
            labels.write(box, held);
        }
        overlapping += std::ranges::count(contested, true);
    }
    for (std::size_t id = 0; id < kIds; ++id) {
        if (involved[id]) order.push_back(static_cast<Label>(id));
    }
    std::ranges::sort(order, wins);
}

std::string Flattened::explanation(const LabelSet& names) const {
    if (overlapping == 0) return {};
    constexpr std::size_t kMostNamed = 20;
    std::string list;
    for (const Label id : std::span(order).first(std::min(order.size(), kMostNamed)))
        list += (list.empty() ? "" : ", then ") + names.describe(id).name;
    if (order.size() > kMostNamed) list += ", and so on";
    return std::format("Labels overlap in {} voxel{}. Each goes to the smallest of its labels: {}.",
                       overlapping, overlapping == 1 ? "" : "s", list);
}

}  // namespace limn
