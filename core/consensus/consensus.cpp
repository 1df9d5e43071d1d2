#include "core/consensus/consensus.h"

#include <algorithm>

#include "core/consensus/staple.h"
#include "core/volume/overlap.h"

namespace limn {
namespace {

constexpr float kFullShare = 255;

/// What the readers say of one label, for each voxel of a box.
struct Opinions {
    Opinions(std::span<const LabelLayers> readers, std::span<const std::map<Label, int>> layers, Label id,
             const Box& box)
        : shares(box.count()) {
        for (std::size_t number = 0; number < readers.size(); ++number) {
            std::vector<std::uint8_t>& mask = masks.emplace_back(box.count());
            if (!layers[number].contains(id)) continue;
            std::ranges::transform(readers[number][layers[number].at(id)].read(box), mask.begin(),
                                   [&](Label label) { return label == id; });
            std::ranges::transform(shares, mask, shares.begin(), std::plus());
        }
        for (float& share : shares) share /= static_cast<float>(readers.size());
    }

    std::vector<std::vector<std::uint8_t>> masks;
    /// Of the readers who give it the label.
    std::vector<float> shares;
};

}  // namespace

Proposal consensusOf(std::span<const LabelLayers> readers, const LabelSet& names, Consensus how,
                     const Progress& progress) {
    const Size3 size = readers.front().size();
    std::map<Label, Box> boxes;
    std::vector<std::map<Label, int>> layers;
    for (const LabelLayers& labels : readers) {
        layers.push_back(labels.layerOfEach());
        for (const auto& [id, extent] : labels.census()) boxes[id] = boxes[id].united(extent.box);
    }
    // In each layer: the labels so far, and how likely each voxel's is.
    std::map<int, std::pair<LabelVolume, LabelVolume>> agreed;
    LabelVolume doubt(size);
    for (double done = 0; const auto& [id, extent] : boxes) {
        progress.report(done++ / static_cast<double>(boxes.size()));
        const Box box = extent.grown({2, 2, 2}).intersected(Box::of(size));
        const Opinions opinions(readers, layers, id, box);
        const std::vector<float> likely =
            how == Consensus::Staple ? stapleOf(opinions.masks, box.size(), progress.stop) : opinions.shares;
        auto& [labels, odds] =
            agreed.try_emplace(names.describe(id).layer, LabelVolume(size), LabelVolume(size)).first->second;
        std::vector<Label> voxels = labels.read(box), held = odds.read(box), doubts = doubt.read(box);
        for (std::size_t i = 0; i < voxels.size(); ++i) {
            const float share = opinions.shares[i], chance = share == 0 || share == 1 ? share : likely[i];
            doubts[i] = std::max(doubts[i], static_cast<Label>(kFullShare * (1 - std::abs(2 * share - 1))));
            if (chance > 0.5 && chance * kFullShare > static_cast<float>(held[i]))
                std::tie(voxels[i], held[i]) = std::tuple(id, static_cast<Label>(chance * kFullShare));
        }
        labels.write(box, voxels);
        odds.write(box, held);
        doubt.write(box, doubts);
    }
    LabelLayers labels(size);
    for (const auto& [layer, volumes] : agreed) labels.set(layer, volumes.first);
    return Proposal::of(std::move(labels), names, Doubt(std::move(doubt)));
}

}  // namespace limn
