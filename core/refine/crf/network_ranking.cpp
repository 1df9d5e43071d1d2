#include <algorithm>

#include <set>
#include "core/base/parallel.h"
#include "core/kernels/kernel.h"
#include "core/refine/crf/rankings.h"

namespace limn {
namespace {

constexpr std::int64_t kBrickBytes = sizeof(Brick::codes);

struct RankLabelMemory {
    DeviceSpan<std::int16_t> cells;
    DeviceSpan<LocalLabel> takesFrom;
    DeviceSpan<float> intensityLogits;

    RankLabelMemory(Arena& arena, const LabelLogits& labelLogits, const Patch& patch)
        : cells(arena.take<std::int16_t>(std::ssize(patch.cells))),
          takesFrom(arena.take<LocalLabel>(std::ssize(labelLogits.takesFrom))),
          intensityLogits(arena.take<float>(Contrast::kBins)) {}
};

}  // namespace

void NetworkRanking::stamp(Device& device, const LabelVolume& volume, DeviceSpan<std::byte> scratch,
                           StampBricks kernel) const {
    const std::vector<std::int64_t> numbers = volume.heldBricks(kernel.tile);
    for (std::int64_t first = 0; first < std::ssize(numbers); first += StampBricks::kMostBricks) {
        kernel.bricks =
            static_cast<int>(std::min<std::int64_t>(std::ssize(numbers) - first, StampBricks::kMostBricks));
        for (int i = 0; i < kernel.bricks; ++i) kernel.origins[i] = volume.brickBox(numbers[first + i]).low;
        const DeviceSpan<std::byte> bytes = scratch.part(0, kernel.bricks * kBrickBytes);
        const auto source = [&](std::int64_t offset, std::span<std::byte> chunk) {
            parallelEach(std::ssize(chunk) / kBrickBytes, [&](std::int64_t i) {
                const Brick& brick = *volume.brick(numbers[first + offset / kBrickBytes + i]);
                std::vector<LocalLabel> byCode(brick.codeOf(brick.census.rbegin()->first) + 1);
                for (const auto& entry : brick.census)
                    byCode[brick.codeOf(entry.first)] = localLabelOf(entry.first);
                std::ranges::transform(brick.codes, reinterpret_cast<LocalLabel*>(&chunk[i * kBrickBytes]),
                                       [&](Brick::Code code) { return byCode[code]; });
            });
        };
        device.stream(bytes, kBrickBytes, source, Device::Timing::InOrder);
        kernel.voxels = bytes.as<const LocalLabel>();
        device.launch(kernel);
    }
}

NetworkRanking::NetworkRanking(const Box& box, const LabelVolume& labels, const LabelVolume& scribbles,
                               std::vector<const LabelLogits*> labelLogits, const RefineSettings& settings)
    : labels_(labels), scribbles_(scribbles), labelLogits_(std::move(labelLogits)), settings_(settings) {
    std::set<Label> ids{kNoLabel};
    for (const LabelLogits* one : labelLogits_) {
        ids.insert({one->label, one->subject});
        ids.insert(one->takesFrom.begin(), one->takesFrom.end());
    }
    for (const std::int64_t number : scribbles.heldBricks(box)) {
        for (const auto& entry : scribbles.brick(number)->census) ids.insert(labelOfStroke(entry.first));
    }
    if (ids.size() >= StampBricks::kBackground)
        throw InputError("The strokes in one place concern too many labels at once",
                         "Accept some of them first");
    ids_.assign(ids.begin(), ids.end());
}

LocalLabel NetworkRanking::localLabelOf(Label id) const {
    if (id == kBackgroundStroke) return StampBricks::kBackground;
    const auto found = std::ranges::lower_bound(ids_, id);
    return static_cast<LocalLabel>((found != ids_.end() && *found == id ? found : ids_.end()) - ids_.begin());
}

void NetworkRanking::identify(std::int64_t brick, std::span<const LocalLabel> winners,
                              std::span<Label> labels) const {
    const Brick* present = labels_.brick(brick).get();
    const std::span<const Label> ids = ids_;
    for (std::size_t i = 0; i < winners.size(); ++i)
        labels[i] = winners[i] < ids.size()
                        ? ids[winners[i]]
                        : (present ? present->at(static_cast<std::int64_t>(i)) : kNoLabel);
}

std::int64_t NetworkRanking::scratchBytes() const {
    std::int64_t bytes = StampBricks::kMostBricks * kBrickBytes;
    for (const LabelLogits* labelLogits : labelLogits_) {
        for (const Patch& patch : labelLogits->patches) {
            bytes = std::max(
                bytes, needOf([&](Arena& arena) { return RankLabelMemory(arena, *labelLogits, patch); }));
        }
    }
    return bytes;
}

std::vector<float> NetworkRanking::edgeScales() const {
    constexpr double kEdgeContrast = 3;  // in units of twice the structure's spread
    std::vector<float> scales(ids_.size() + 1);
    for (const LabelLogits* labelLogits : labelLogits_) {
        const auto scale = static_cast<float>(labelLogits->intensities.contrast.scale *
                                              settings_.edgeSensitivity / kEdgeContrast);
        float& held = scales[localLabelOf(labelLogits->subject)];
        held = std::max(held, scale);
    }
    return scales;
}

void NetworkRanking::rank(Device& device, const Tile& tile) const {
    const Box& box = tile.bestTwo.tile;
    device.launch(Clear{tile.spare.as<std::byte>()});
    stamp(device, labels_, tile.scratch, {.tile = box, .labels = tile.spare});
    device.launch(StartRanking{tile.spare, tile.bestTwo});
    for (const LabelLogits* labelLogits : labelLogits_) {
        for (const Patch& patch : labelLogits->patches) {
            if (patch.part.overlaps(box)) rankLabel(device, tile, *labelLogits, patch);
        }
    }
    stamp(device, scribbles_, tile.scratch, {.tile = box, .pairs = tile.bestTwo.pairs});
}

void NetworkRanking::rankLabel(Device& device, const Tile& tile, const LabelLogits& labelLogits,
                               const Patch& patch) const {
    constexpr float kIntensityWeight = 0.25F;
    std::array<float, Contrast::kBins> table = labelLogits.intensities.logLikelihoodRatio;
    for (float& ratio : table) ratio = settings_.crf ? kIntensityWeight * clamped(ratio, -4.0F, 4.0F) : 0;

    Arena arena(tile.scratch);
    const RankLabelMemory memory(arena, labelLogits, patch);
    device.upload(memory.cells, patch.cells);
    std::vector<LocalLabel> takesFrom(labelLogits.takesFrom.size());
    std::ranges::transform(labelLogits.takesFrom, takesFrom.begin(),
                           [&](Label id) { return localLabelOf(id); });
    device.upload(memory.takesFrom, takesFrom);
    device.upload(memory.intensityLogits, table);
    device.launch(RankLabel{localLabelOf(labelLogits.label), patch.box,
                            patch.part.intersected(tile.bestTwo.tile), patch.edge, memory.cells,
                            memory.takesFrom, labelLogits.intensities.contrast, memory.intensityLogits,
                            tile.intensity, tile.spare, tile.bestTwo});
}

}  // namespace limn
