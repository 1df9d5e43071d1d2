#include <algorithm>
#include <cstring>

#include "core/base/parallel.h"
#include "core/kernels/kernel.h"
#include "core/refine/crf/contests.h"
#include "core/refine/inputs/runs.h"

namespace limn {
namespace {

constexpr std::int64_t kBrickBytes = sizeof(LabelVolume::Brick::voxels);

struct ChallengeMemory {
    DeviceSpan<std::int16_t> cells;
    DeviceSpan<Label> takesFrom;
    DeviceSpan<float> intensityEvidence;

    ChallengeMemory(Arena& arena, const Evidence& evidence, const Patch& patch)
        : cells(arena.take<std::int16_t>(std::ssize(patch.cells))),
          takesFrom(arena.take<Label>(std::ssize(evidence.takesFrom))),
          intensityEvidence(arena.take<float>(Contrast::kBins)) {}
};

/// Sends just the bricks that hold something, a few at a time.
void stamp(Device& device, const LabelVolume& volume, DeviceSpan<std::byte> scratch, StampBricks kernel) {
    const std::vector<std::int64_t> numbers = filledBricks(volume, kernel.tile);
    for (std::int64_t first = 0; first < std::ssize(numbers); first += StampBricks::kMostBricks) {
        kernel.bricks =
            static_cast<int>(std::min<std::int64_t>(std::ssize(numbers) - first, StampBricks::kMostBricks));
        for (int i = 0; i < kernel.bricks; ++i) kernel.origins[i] = volume.brickBox(numbers[first + i]).low;
        const DeviceSpan<std::byte> bytes = scratch.part(0, kernel.bricks * kBrickBytes);
        const auto source = [&](std::int64_t offset, std::span<std::byte> chunk) {
            parallelEach(std::ssize(chunk) / kBrickBytes, [&](std::int64_t i) {
                const auto& voxels = volume.brick(numbers[first + offset / kBrickBytes + i])->voxels;
                std::memcpy(&chunk[i * kBrickBytes], voxels.data(), kBrickBytes);
            });
        };
        device.stream(bytes, kBrickBytes, source, Device::Timing::InOrder);
        kernel.voxels = bytes.as<const Label>();
        device.launch(kernel);
    }
}

}  // namespace

EvidenceContest::EvidenceContest(const LabelVolume& labels, const LabelVolume& scribbles,
                                 std::vector<const Evidence*> evidence, const RefineSettings& settings)
    : labels_(labels), scribbles_(scribbles), evidence_(std::move(evidence)), settings_(settings) {}

std::int64_t EvidenceContest::scratchBytes() const {
    std::int64_t bytes = StampBricks::kMostBricks * kBrickBytes;
    for (const Evidence* evidence : evidence_) {
        for (const Patch& patch : evidence->patches) {
            bytes = std::max(bytes,
                             needOf([&](Arena& arena) { return ChallengeMemory(arena, *evidence, patch); }));
        }
    }
    return bytes;
}

std::vector<float> EvidenceContest::edgeScales() const {
    constexpr double kEdgeContrast = 3;  // in units of twice the structure's spread
    std::vector<float> scales;
    for (const Evidence* evidence : evidence_) {
        const std::size_t largest = std::max(evidence->subject, std::ranges::max(evidence->takesFrom));
        scales.resize(std::max(scales.size(), largest + 1));
        const auto scale = static_cast<float>(evidence->intensities.contrast.scale *
                                              settings_.edgeSensitivity / kEdgeContrast);
        scales[evidence->subject] = std::max(scales[evidence->subject], scale);
    }
    return scales;
}

void EvidenceContest::hold(Device& device, const Tile& tile) const {
    const Box& box = tile.standings.tile;
    device.launch(Clear{tile.spare.as<std::byte>()});
    stamp(device, labels_, tile.scratch, {.tile = box, .labels = tile.spare});
    device.launch(OpenContest{tile.spare, tile.standings});
    for (const Evidence* evidence : evidence_) {
        for (const Patch& patch : evidence->patches) {
            if (patch.part.overlaps(box)) challenge(device, tile, *evidence, patch);
        }
    }
    stamp(device, scribbles_, tile.scratch, {.tile = box, .pairs = tile.standings.pairs});
}

void EvidenceContest::challenge(Device& device, const Tile& tile, const Evidence& evidence,
                                const Patch& patch) const {
    constexpr float kIntensityWeight = 0.25F;
    std::array<float, Contrast::kBins> table = evidence.intensities.logLikelihoodRatio;
    for (float& ratio : table) ratio = settings_.crf ? kIntensityWeight * clamped(ratio, -4.0F, 4.0F) : 0;

    Arena arena(tile.scratch);
    const ChallengeMemory memory(arena, evidence, patch);
    device.upload(memory.cells, patch.cells);
    device.upload(memory.takesFrom, evidence.takesFrom);
    device.upload(memory.intensityEvidence, table);
    device.launch(Challenge{evidence.label, patch.box, patch.part.intersected(tile.standings.tile),
                            patch.edge, memory.cells, memory.takesFrom, evidence.intensities.contrast,
                            memory.intensityEvidence, tile.intensity, tile.spare, tile.standings});
}

}  // namespace limn
