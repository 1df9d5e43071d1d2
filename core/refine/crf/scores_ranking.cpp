#include <algorithm>

#include "core/base/parallel.h"
#include "core/kernels/kernel.h"
#include "core/refine/crf/rankings.h"

namespace limn {
namespace {

/// The usual step in intensity between neighbours within each class, or 0 where too few were sampled.
std::vector<float> usualSteps(const StudyLevels& study, const ClassScores& scores) {
    constexpr std::int64_t kSamples = 1 << 16, kFewest = 16;
    const Size3& size = scores.size();
    const Spacing spacing = study.geometry().spacing();
    int axis = 0;
    for (const int other : {1, 2})
        axis = size[other] > 1 && (size[axis] == 1 || spacing[other] < spacing[axis]) ? other : axis;

    const Voxels host = study.onHost();
    std::vector<std::vector<float>> steps(scores.classes());
    for (std::int64_t voxel = 0; voxel < size.count(); voxel += size.count() / kSamples * 2 + 1) {
        Index3 at = size.indexAt(voxel);
        float here = 0, next = 0;
        host.read(at, 1, &here);
        if (++at[axis] == size[axis]) continue;
        host.read(at, 1, &next);
        if (next != here) steps[scores.candidate(voxel, 0).label].push_back(std::abs(next - here));
    }
    std::vector<float> usual(steps.size());
    for (std::size_t label = 0; label < steps.size(); ++label) {
        const auto middle = steps[label].begin() + std::ssize(steps[label]) / 2;
        std::ranges::nth_element(steps[label], middle);
        if (std::ssize(steps[label]) >= kFewest) usual[label] = *middle;
    }
    return usual;
}

/// Sends valueOf(a voxel's offset in the study) for each voxel of a tile.
template <typename T, typename ValueOf>
void send(Device& device, const Size3& study, const Box& tile, DeviceSpan<T> to, const ValueOf& valueOf) {
    const auto source = [&](std::int64_t offset, std::span<std::byte> chunk) {
        const std::span values(reinterpret_cast<T*>(chunk.data()), chunk.size() / sizeof(T));
        parallelFor(std::ssize(values), 1 << 14, [&](std::int64_t begin, std::int64_t end) {
            while (begin < end) {
                Index3 at = tile.indexAt(offset / static_cast<std::int64_t>(sizeof(T)) + begin);
                for (; at.x < tile.high.x && begin < end; ++at.x)
                    values[begin++] = valueOf(study.offsetOf(at));
            }
        });
    };
    device.stream(to.template as<std::byte>(), sizeof(T), source, Device::Timing::InOrder);
}

}  // namespace

ScoresRanking::ScoresRanking(const StudyLevels& study, const ClassScores& scores,
                             const RefineSettings& settings)
    : scores_(scores), edgeScales_(usualSteps(study, scores)) {
    constexpr double kEdgeSteps = 6;  // an edge is this many usual steps high
    for (float& scale : edgeScales_) {
        scale = scale > 0
                    ? static_cast<float>(std::min(settings.edgeSensitivity / (kEdgeSteps * scale), 1e20))
                    : 0;
    }
}

void ScoresRanking::rank(Device& device, const Tile& tile) const {
    const BestTwo& bestTwo = tile.bestTwo;
    send(device, scores_.size(), bestTwo.tile, bestTwo.pairs, [&](std::int64_t voxel) {
        return LabelPair{static_cast<LocalLabel>(scores_.candidate(voxel, 0).label),
                         static_cast<LocalLabel>(scores_.candidate(voxel, 1).label)};
    });
    send(device, scores_.size(), bestTwo.tile, bestTwo.best, [&](std::int64_t voxel) {
        return toFixed(kLogitScale * (scores_.candidate(voxel, 0).logit - scores_.candidate(voxel, 1).logit));
    });
    device.launch(Clear{bestTwo.runnerUp.as<std::byte>()});
}

}  // namespace limn
