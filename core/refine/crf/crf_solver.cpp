#include "core/refine/crf/crf_solver.h"

#include <algorithm>
#include <array>

#include "core/base/parallel.h"
#include "core/base/progress.h"
#include "core/kernels/kernel.h"
#include "core/refine/crf/tiling.h"
#include "core/volume/voxel_source.h"

namespace limn {
namespace {

constexpr int kRadius = CrfModel::kRadius;
constexpr std::int64_t kOutputPerBrick = 2 * Decide::kBrickVoxels;

struct Buffers {
    /// The second takes the next tile while this one is computed. The result leaves through the one in use.
    std::array<DeviceSpan<float>, 2> intensity;
    DeviceSpan<LabelPair> pairs;
    DeviceSpan<std::int16_t> margins;
    std::array<DeviceSpan<std::int16_t>, 2> leans;
    DeviceSpan<float> edgeScales;
    DeviceSpan<std::byte> scratch;
};

Buffers layOut(Arena& arena, const Tiling& tiling, std::int64_t labels, std::int64_t scratchBytes) {
    const std::int64_t voxels = tiling.largest().count();
    const std::int64_t floats = std::max(voxels, tiling.bricks.count() * kOutputPerBrick / 2);
    return {{arena.take<float>(floats), arena.take<float>(tiling.whole() ? 0 : floats)},
            arena.take<LabelPair>(voxels),
            arena.take<std::int16_t>(voxels),
            {arena.take<std::int16_t>(voxels), arena.take<std::int16_t>(voxels)},
            arena.take<float>(labels),
            arena.take<std::byte>(scratchBytes)};
}

void receiveBricks(Device& device, const Decide& decided, const LabelRanking& ranking, LabelVolume& labels,
                   LabelVolume& uncertainty) {
    constexpr std::int64_t kUnit = kOutputPerBrick * sizeof(LocalLabel);
    const std::vector<std::int64_t> numbers = labels.bricksTouching(decided.core);
    device.fetch(
        decided.out.as<const std::byte>(), kUnit, [&](std::int64_t offset, std::span<const std::byte> chunk) {
            const std::span values(reinterpret_cast<const LocalLabel*>(chunk.data()),
                                   chunk.size() / sizeof(LocalLabel));
            parallelFor(
                std::ssize(values) / Decide::kBrickVoxels, 1, [&](std::int64_t begin, std::int64_t end) {
                    std::vector<Label> voxels(Decide::kBrickVoxels);
                    for (std::int64_t i = begin; i < end; ++i) {
                        const std::int64_t number = numbers[offset / kUnit + i / 2];
                        const auto own = values.subspan(i * Decide::kBrickVoxels, Decide::kBrickVoxels);
                        i % 2 == 0 ? ranking.identify(number, own, voxels)
                                   : void(std::ranges::copy(own, voxels.begin()));
                        (i % 2 == 0 ? labels : uncertainty)
                            .writeBrick(number, decided.core, labels.paddedBrickBox(number), voxels);
                    }
                });
        });
}

}  // namespace

CrfModel crfModelFor(const Spacing& spacing, const RefineSettings& settings) {
    constexpr double kBilateralWeight = 2, kGaussianWeight = 0.5;
    constexpr float kSettledBeyond = 2;
    constexpr double kNegligible = 1e-3;
    const double sigma = std::ranges::min(spacing);

    CrfModel model;
    const Box window = Box::ofVoxel({}).grown({kRadius, kRadius, kRadius});
    const auto weightAt = [&](const Index3& step) {
        const GridPoint at = GridPoint::of(step);
        const double distance = std::hypot(at.x * spacing[0], at.y * spacing[1], at.z * spacing[2]) / sigma;
        const double weight = std::exp(-distance * distance / 2);
        return distance == 0 || weight < kNegligible ? 0 : weight;
    };
    double total = 0;
    forEachVoxel(window, [&](const Index3& step) { total += weightAt(step); });
    forEachVoxel(window, [&](const Index3& step) {
        model.spatial[step.z + kRadius][step.y + kRadius][step.x + kRadius] =
            static_cast<float>(weightAt(step) / total);
    });
    model.bilateralWeight = static_cast<float>(kBilateralWeight * settings.smoothness);
    model.gaussianWeight = static_cast<float>(kGaussianWeight * settings.smoothness);
    model.settledMargin =
        toFixed(kLogitScale * (model.bilateralWeight + model.gaussianWeight + kSettledBeyond));
    return model;
}

CrfSolver::CrfSolver(const StudyLevels& study, const RefineSettings& settings, std::stop_token stop)
    : study_(study),
      model_(crfModelFor(study.geometry().spacing(), settings)),
      iterations_(settings.crf ? kIterations : 0),
      stop_(std::move(stop)) {
    for (int step = 1; step <= kRadius; ++step) {
        if (model_.spatial[kRadius][kRadius][kRadius + step] > 0) radius_.x = step;
        if (model_.spatial[kRadius][kRadius + step][kRadius] > 0) radius_.y = step;
        if (model_.spatial[kRadius + step][kRadius][kRadius] > 0) radius_.z = step;
    }
}

std::int64_t CrfSolver::solve(Workspace& workspace, const Box& box, const LabelRanking& ranking,
                              LabelVolume& labels, LabelVolume& uncertainty) const {
    if (box.empty() || !study_.geometry().box().encloses(box) || labels.size() != study_.geometry().size() ||
        uncertainty.size() != labels.size()) {
        throw std::invalid_argument("the CRF's box or labels do not fit the image");
    }
    const std::vector<float> edgeScales = ranking.edgeScales();
    const auto layoutOf = [&](const Tiling& tiling) {
        return [&](Arena& arena) {
            return layOut(arena, tiling, std::ssize(edgeScales), ranking.scratchBytes());
        };
    };
    const Index3 halo{radius_.x * iterations_, radius_.y * iterations_, radius_.z * iterations_};
    const Tiling tiling = Tiling::plan(
        box, halo, [&](const Tiling& tried) { return needOf(layoutOf(tried)) <= workspace.budget(); });
    const Buffers on = workspace.stage(layoutOf(tiling));
    const std::vector<Box> cores = tiling.cores();

    Device& device = workspace.device();
    device.upload(on.edgeScales, edgeScales);
    study_.read(tiling.withHalo(cores.front()), on.intensity[0], Device::Timing::InOrder);
    for (std::size_t i = 0; i < cores.size(); ++i) {
        const Box tile = tiling.withHalo(cores[i]);
        const auto used = [&](auto buffer) { return buffer.part(0, tile.count()); };
        const DeviceSpan<float> intensity = on.intensity[i % 2];
        const BestTwo bestTwo{tile, used(on.pairs), used(on.leans[0]), used(on.leans[1])};
        throwIfStopped(stop_);
        ranking.rank(device, {bestTwo, used(intensity), used(on.margins).as<LocalLabel>(), on.scratch});
        device.launch(FinishRanking{bestTwo, used(on.margins)});
        for (int round = 0; round < iterations_; ++round) {
            throwIfStopped(stop_);
            device.launch(CrfStep{tile.size(), model_, used(intensity), bestTwo.pairs, used(on.margins),
                                  on.edgeScales, used(on.leans[round % 2]), used(on.leans[1 - round % 2])});
        }
        const Box bricks = bricksCovering(cores[i]);
        const Decide decide{tile,
                            cores[i],
                            voxelsOfCells(bricks, Brick::kSize).low,
                            bricks.size(),
                            bestTwo.pairs,
                            used(on.leans[iterations_ % 2]),
                            intensity.as<LocalLabel>().part(0, bricks.count() * kOutputPerBrick)};
        device.launch(decide);
        if (i + 1 < cores.size()) {
            // Nothing has waited yet for the stage before this one, which had the same memory.
            const Device::Timing timing = i == 0 ? Device::Timing::InOrder : Device::Timing::Early;
            study_.read(tiling.withHalo(cores[i + 1]), on.intensity[1 - i % 2], timing);
        }
        receiveBricks(device, decide, ranking, labels, uncertainty);
    }
    return std::ssize(cores);
}

}  // namespace limn
