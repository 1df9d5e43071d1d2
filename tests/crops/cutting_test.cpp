#include <cmath>
#include <limits>

#include <doctest/doctest.h>

#include "core/crops/crop_slice.h"
#include "core/crops/crop_stage.h"
#include "core/crops/crop_statistics.h"
#include "tests/crops/fixtures.h"
#include "tests/refine/devices.h"

using namespace limn;
using namespace limn::test;

namespace {

constexpr std::array<Label, 4> kLabels{kNoLabel, 1, 255, 40000};
constexpr float kPad = -1234;

/// Noise on a flipped, permuted, thick-sliced grid. Half of these have labels only in the corners.
CropRequest randomStudy(Dice& dice, const Size3& size) {
    const Geometry grid(size, {10, -20, 30},
                        {{{0, -dice.real(0.5, 1), 0}, {dice.real(0.5, 1), 0, 0}, {0, 0, dice.real(1, 3)}}});
    const bool corners = dice.chance(0.5);
    return requestOf(
        grid, [&](const Index3&) { return static_cast<std::int16_t>(dice.between(-1000, 1000)); },
        [&](const Index3& at) {
            const auto atEnd = [&](int axis) { return at[axis] == 0 || at[axis] == size[axis] - 1; };
            return corners && !(atEnd(0) && atEnd(1) && atEnd(2)) ? kNoLabel
                                                                  : kLabels[dice.between(corners ? 1 : 0, 3)];
        });
}

CropRequest randomRequest(Dice& dice) {
    CropRequest request = randomStudy(dice, dice.size(40));
    CropSettings& settings = request.settings;
    settings = {.size = dice.size(20), .count = dice.between(1, 6), .seed = dice.engine(), .padValue = kPad};
    if (dice.chance(0.5)) settings.rotation = dice.real(0, 180);
    if (dice.chance(0.3)) settings.zoom = dice.real(0, 0.9);
    if (dice.chance(0.3)) settings.spacing = {dice.real(0.2, 3), dice.real(0.2, 3), dice.real(0.2, 3)};
    for (bool& flip : settings.flips) flip = dice.chance(0.3);
    return request;
}

struct Expected {
    double value = kPad;
    Label label = kNoLabel;
    bool padding = true;
};

/// The naive reference. It gives nothing where rounding decides which voxel is nearest.
std::optional<Expected> referenceAt(const CropRequest& request, const GridPoint& point) {
    const Size3& size = request.labels.size();
    Index3 nearest;
    for (int axis = 0; axis < 3; ++axis) {
        if (!(std::abs(point[axis]) < 1e6)) return Expected{};
        if (std::abs(point[axis] - std::floor(point[axis]) - 0.5) < 1e-6) return std::nullopt;
        nearest[axis] = std::llround(point[axis]);
    }
    if (!size.contains(nearest)) return Expected{};
    double value = 0;
    forEachVoxel(Box::ofVoxel(nearest).grown({1, 1, 1}), [&](Index3 near) {
        double weight = 1;
        for (int axis = 0; axis < 3; ++axis) {
            weight *= std::max(0.0, 1 - std::abs(point[axis] - static_cast<double>(near[axis])));
            near[axis] = std::clamp<std::int64_t>(near[axis], 0, size[axis] - 1);
        }
        if (weight > 0) value += weight * request.image->valueAt(near);
    });
    return Expected{value, request.labels.at(nearest), false};
}

bool isForeign(Label label) {
    return std::ranges::find(kLabels, label) == kLabels.end();
}

/// Compares each voxel with the reference at pointOf(voxel), and the crop's counts with plain ones.
template <typename PointOf>
void checkAgainstReference(const CropRequest& request, const KeptCrop& crop, const PointOf& pointOf) {
    std::int64_t wrong = 0, padded = 0;
    std::map<Label, std::int64_t> counts;
    forEachVoxel(Box::of(crop.placement.size), [&](const Index3& voxel) {
        const float value = crop.image[crop.placement.size.offsetOf(voxel)];
        const Label label = crop.labels[crop.placement.size.offsetOf(voxel)];
        const std::optional<Expected> expected = referenceAt(request, pointOf(voxel));
        if (isForeign(label) ||
            (expected && !(label == expected->label && std::abs(value - expected->value) < 0.01)))
            ++wrong;
        if (value == kPad) ++padded;
        if (label != kNoLabel) ++counts[label];
    });
    CHECK(wrong == 0);
    const CropContents contents =
        CropContents::of({crop.placement, crop.image, crop.labels}, request.labels.size());
    CHECK(contents.paddedVoxels == padded);
    CHECK((contents.labelVoxels == counts));
}

/// Calls test(driver) with none, with the stand-in, and with the real one if this machine has a card.
template <typename Test>
void onEachDevice(const Test& test) {
    test(nullptr);
    for (const auto& driver : gpus()) test(driver);
}

DeviceKind kindOf(const std::shared_ptr<GpuDriver>& driver) {
    return driver ? DeviceKind::Cuda : DeviceKind::Cpu;
}

void checkNoForeignLabel(std::int64_t crops) {
    onEachDevice([&](const std::shared_ptr<GpuDriver>& driver) {
        constexpr std::int64_t kCropsAStudy = 2500;
        Compute compute(driver);
        Dice dice(5);
        std::int64_t seen = 0, foreign = 0;
        while (seen < crops) {
            CropRequest request = randomStudy(dice, dice.size(12));
            request.settings = {.size = dice.size(7),
                                .count = kCropsAStudy,
                                .seed = dice.engine(),
                                .rotation = 180,
                                .zoom = 0.9,
                                .flips = {true, true, true}};
            streamCrops(compute, CropSampler(request), [&](const Crop& crop) {
                ++seen;
                foreign += std::ranges::count_if(crop.labels, isForeign);
            });
        }
        CHECK(seen == crops);
        CHECK(foreign == 0);
    });
}

}  // namespace

TEST_CASE("crops hold what the study has at their place in space") {
    Compute compute;
    Dice dice(2);
    for (int round = 0; round < 120; ++round) {
        CAPTURE(round);
        const CropRequest request = randomRequest(dice);
        const Geometry& study = request.image->geometry();
        const KeptRun run = keepCrops(compute, request);
        REQUIRE(std::ssize(run.crops) == request.settings.count);
        for (const KeptCrop& crop : run.crops) {
            const Geometry grid = crop.placement.geometry(study);
            checkAgainstReference(request, crop,
                                  [&](const Index3& voxel) { return study.toGrid(grid.centreOf(voxel)); });
        }
    }
}

TEST_CASE("wild transforms give the study's values or padding") {
    onEachDevice([](const std::shared_ptr<GpuDriver>& driver) {
        constexpr double kNan = std::numeric_limits<double>::quiet_NaN(), kHuge = HUGE_VAL;
        constexpr std::array<double, 12> kWild{kNan,      kHuge,      -kHuge, 1e300,  -1e19, 4294967296.0,
                                               536870912, -536870912, 65536,  -65536, 1e-30, -0.5};
        Compute compute(driver);
        Dice dice(3);
        for (int round = 0; round < 200; ++round) {
            CAPTURE(round);
            CropRequest request = randomStudy(dice, dice.size(9));
            request.settings = {.size = dice.size(6), .padValue = kPad};
            const auto number = [&](double bound) {
                return dice.chance(0.1) ? kWild[dice.between(0, 11)] : dice.real(-bound / 2, bound);
            };
            const auto point = [&](double bound) {
                return GridPoint{number(bound), number(bound), number(bound)};
            };
            const GridPoint origin = point(3);
            const std::array steps{point(1), point(1), point(1)};
            const std::int64_t voxels = request.settings.size.count();
            KeptCrop crop{{.size = request.settings.size, .map = makeCropMap(origin, steps)},
                          std::vector<float>(voxels),
                          std::vector<Label>(voxels)};
            const RunReport report = compute.run([&](Workspace& workspace) {
                CropStage stage(workspace, request, {request.labels.size().count(), voxels});
                stage.load(sourceOf(crop.placement.map, Box::of(crop.placement.size), request.labels.size()));
                stage.cut({&crop.placement.map, 1});
                stage.download(0, crop.image, crop.labels);
                CHECK_THROWS_AS(stage.cutPart(crop.placement.map, 1, voxels), std::out_of_range);
            });
            CHECK(report.device == kindOf(driver));
            checkAgainstReference(request, crop, [&](const Index3& voxel) {
                GridPoint at = origin;
                for (int axis = 0; axis < 3; ++axis) {
                    for (int along = 0; along < 3; ++along) {
                        const double step = steps[along][axis];
                        at[axis] += std::abs(step) <= CropMap::kMaxStep
                                        ? step * static_cast<double>(voxel[along])
                                        : NAN;
                    }
                }
                return at;
            });
        }
    });
}

TEST_CASE("every device and budget gives the same crops, within the budget") {
    onEachDevice([](const std::shared_ptr<GpuDriver>& driver) {
        Compute cpu, compute(driver);
        Dice dice(4);
        for (int round = 0; round < 60; ++round) {
            CAPTURE(round);
            CropRequest request = randomRequest(dice);
            request.settings.count *= 3;
            const std::int64_t budget = 16 * kKiB << dice.between(0, 6);
            ComputeSettings settings;
            (driver ? settings.vramBudget : settings.ramBudget) = MemoryLimit::bytes(budget);
            compute.setSettings(settings);
            const KeptRun run = keepCrops(compute, request);
            CHECK(run.report.device == kindOf(driver));
            CHECK((driver ? run.report.peakDeviceBytes : run.report.peakHostBytes) <= budget);
            CHECK((run.crops == keepCrops(cpu, request).crops));
        }
    });
}

TEST_CASE("whichever GPU call fails, each crop arrives once and is right") {
    Dice dice(8);
    CropRequest request = randomStudy(dice, {20, 18, 9});
    request.settings = {.size = {12, 12, 6}, .count = 5, .rotation = 20};
    Compute cpu;
    const KeptRun expected = keepCrops(cpu, request);
    for (const auto fault : {StandInGpu::Fault::OutOfMemory, StandInGpu::Fault::Sticky}) {
        for (const std::int64_t budget : {16 * kKiB, 40 * kKiB}) {
            const auto gpu = std::make_shared<StandInGpu>();
            gpu->fault = fault;
            for (std::int64_t call = 0; gpu->operations > gpu->failAt; ++call) {
                CAPTURE(call);
                gpu->failAt = -1;
                {
                    Compute compute(gpu, {.vramBudget = MemoryLimit::bytes(budget)});
                    compute.run([](Workspace&) {});
                    gpu->failAt = gpu->operations + call;
                    CHECK((keepCrops(compute, request).crops == expected.crops));
                }
                CHECK(gpu->allocated == 0);
            }
            CHECK(gpu->contextsOpened > 10);
        }
    }
}

TEST_CASE("memory does not grow with the number of crops, and too small a budget is refused") {
    Dice dice(6);
    CropRequest request = randomStudy(dice, {20, 20, 20});
    const auto peakOf = [&](std::int64_t count, const ComputeSettings& settings = {}) {
        Compute compute(nullptr, settings);
        request.settings = {.size = {8, 8, 8}, .count = count};
        return streamCrops(compute, CropSampler(request), [](const Crop&) {}).peakHostBytes;
    };
    CHECK(peakOf(1500) == peakOf(6000));
    CHECK_THROWS_AS(peakOf(1, {.ramBudget = MemoryLimit::bytes(kKiB)}), BudgetError);
}

TEST_CASE("a stopped run can go on where it stopped") {
    Compute compute;
    Dice dice(7);
    CropRequest request = randomRequest(dice);
    request.settings.count = 9;
    const CropSampler sampler(request);
    std::stop_source stop;
    std::vector<std::int64_t> numbers;
    const CropSink sink = [&](const Crop& crop) {
        numbers.push_back(crop.placement.number);
        if (numbers.size() == 4) stop.request_stop();
    };
    CHECK_THROWS_AS(streamCrops(compute, sampler, sink, stop.get_token()), Cancelled);
    streamCrops(compute, sampler, sink, {}, 4);
    CHECK((numbers == std::vector<std::int64_t>{0, 1, 2, 3, 4, 5, 6, 7, 8}));
}

TEST_CASE("a non-finite voxel is reported, and does not spread in a flipped crop") {
    CropRequest request = requestOf(
        Geometry::aligned({5, 5, 5}), [](const Index3& at) { return at == Index3{2, 2, 2} ? NAN : 1.0F; },
        [](const Index3&) { return 0; });
    request.settings = {.size = {5, 5, 5}, .count = 8, .flips = {true, true, true}};
    Compute compute;
    streamCrops(compute, CropSampler(request), [&](const Crop& crop) {
        CHECK(std::ranges::count(crop.image, 1.0F) == 124);
        CHECK_FALSE(CropContents::of(crop, request.labels.size()).allFinite);
    });
}

TEST_CASE("a thumbnail is radiological and true to scale, whatever the file's axes") {
    // The file's x runs to the head, its y to the patient's right, and its z to the front.
    const Geometry grid({3, 8, 2}, {}, {{{0, 0, 1}, {-1, 0, 0}, {0, -2, 0}}});
    CropRequest request = requestOf(
        grid, [&](const Index3& at) { return grid.centreOf(at).x + 100 * grid.centreOf(at).y; },
        [](const Index3& at) { return at == Index3{2, 0, 1} ? 5 : 0; });
    request.settings = {.size = {3, 10, 2}, .negative = 0};
    const CropPlacement crop = CropSampler(request).place(0);
    const CropSlicer slicer(request);
    REQUIRE(slicer.sliceOfCentre(crop) == 2);
    CHECK((slicer.focusOf(crop, 1) - grid.centreOf({1, 0, 1})).length() < 1e-9);
    const CropSlice slice = slicer.slice(crop, 2, 10);
    REQUIRE(slice.width == 10);
    REQUIRE(slice.height == 4);
    CHECK(slice.pixels[0].padding);
    CHECK(slice.pixels[1].value == -207);
    CHECK(slice.pixels[8].label == 5);
    CHECK(slice.pixels[38].value == 0);
}

TEST_CASE("warped crops hold no foreign label") {
    checkNoForeignLabel(10'000);
}

TEST_CASE("a million warped crops hold no foreign label" * doctest::skip()) {
    checkNoForeignLabel(1'000'000);
}
