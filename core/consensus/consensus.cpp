#include "core/consensus/consensus.h"

#include <algorithm>

#include "core/consensus/staple.h"
#include "core/volume/overlap.h"
#include "core/volume/room.h"

namespace limn {
namespace {

constexpr float kFullShare = 255;

/// What the readers say of one label, for each voxel of a box.
struct Opinions {
    Opinions(std::span<const LabelLayers> readers, const LabelInfo& label, const Box& box)
        : size(box.size()), shares(box.count()), anyLabel(box.count()) {
        for (const LabelLayers& own : readers) {
            const std::vector<Label> voxels = own[label.layer].read(box);
            std::vector<std::uint8_t>& mask = masks.emplace_back(voxels.size());
            for (std::size_t i = 0; i < voxels.size(); ++i) {
                mask[i] = voxels[i] == label.id;
                shares[i] += static_cast<float>(mask[i]);
                anyLabel[i] += voxels[i] == kNoLabel ? 0.0F : 1.0F;
            }
        }
        for (std::vector<float>* votes : {&shares, &anyLabel}) {
            for (float& share : *votes) share /= static_cast<float>(readers.size());
        }
    }

    /// Most readers give the voxel some label, this one among others. It must not become a hole.
    bool isContested(std::int64_t i) const {
        return shares[i] > 0 && anyLabel[i] > std::max(0.5F, shares[i]);
    }

    /// The mean share round a voxel, which settles a tie.
    float nearby(const Index3& voxel) const {
        const Box around = Box::ofVoxel(voxel).grown({1, 1, 1}).intersected(Box::of(size));
        float sum = 0;
        forEachVoxel(around, [&](const Index3& at) { sum += shares[size.offsetOf(at)]; });
        return sum / static_cast<float>(around.count());
    }

    Size3 size;
    std::vector<std::vector<std::uint8_t>> masks;
    /// Of the readers who give it the label, and of those who give it any label of that layer.
    std::vector<float> shares, anyLabel;
};

/// Orders by the first, and then by the second. Both are from 0 to 1.
Label strengthOf(float chance, float nearby) {
    return static_cast<Label>(std::lround(chance * kFullShare) * 256 + std::lround(nearby * kFullShare));
}

}  // namespace

Proposal consensusOf(std::span<const LabelLayers> readers, const LabelSet& names, Consensus how,
                     const Progress& progress) {
    const Size3 size = readers.front().size();
    std::map<Label, Box> boxes;
    for (const LabelLayers& labels : readers) {
        for (const auto& [id, extent] : labels.census()) boxes[id] = boxes[id].united(extent.box);
    }
    // In each layer: the labels so far, and the strength of each voxel's.
    std::map<int, std::pair<LabelVolume, LabelVolume>> agreed;
    LabelVolume uncertainty(size);
    for (double done = 0; const auto& [id, extent] : boxes) {
        progress.report(done++ / static_cast<double>(boxes.size()));
        const Box box = extent.grown({2, 2, 2}).intersected(Box::of(size));
        const LabelInfo label = names.describe(id);
        requireRoom(label.name, box.size(), 32 + std::ssize(readers), "Number its parts as objects first");
        const Opinions opinions(readers, label, box);
        const std::vector<float> likely =
            how == Consensus::Staple ? stapleOf(opinions.masks, box.size(), progress.stop) : opinions.shares;
        auto& [labels, strengths] =
            agreed.try_emplace(label.layer, LabelVolume(size), LabelVolume(size)).first->second;
        std::vector<Label> voxels = labels.read(box), held = strengths.read(box),
                           uncertainties = uncertainty.read(box);
        forEachVoxel(Box::of(box.size()), [&](const Index3& voxel) {
            const std::int64_t i = box.size().offsetOf(voxel);
            const float share = opinions.shares[i], chance = share == 0 || share == 1 ? share : likely[i];
            uncertainties[i] =
                std::max(uncertainties[i], static_cast<Label>(kFullShare * (1 - std::abs(2 * share - 1))));
            if (chance <= 0.5 && !opinions.isContested(i)) return;
            const Label strength = strengthOf(chance, share == 1 ? 0 : opinions.nearby(voxel));
            if (voxels[i] == kNoLabel || strength > held[i])
                std::tie(voxels[i], held[i]) = std::tuple(label.id, strength);
        });
        labels.write(box, voxels);
        strengths.write(box, held);
        uncertainty.write(box, uncertainties);
    }
    LabelLayers labels(size);
    for (const auto& [layer, volumes] : agreed) labels.set(layer, volumes.first);
    return Proposal::of(std::move(labels), names, Uncertainty(std::move(uncertainty)));
}

}  // namespace limn
