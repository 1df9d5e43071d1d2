#include <random>

#include "tests/refine/devices.h"
#include "tests/support/phantom.h"
#include "tests/support/tiny_network.h"

using namespace limn;
using test::StandInGpu;

namespace {

RefineResult refineOn(const std::shared_ptr<GpuDriver>& gpu, const RefineRequest& request,
                      const ComputeSettings& settings = {}) {
    static const auto kNetwork = test::tinyNetwork(8);
    Compute compute(gpu, settings);
    return Refiner(compute, kNetwork).refine(request);
}

/// Touching blobs along a volume of random shape, with labels to repair in some.
RefineRequest randomRequest(std::mt19937& random) {
    const auto pick = [&](const std::vector<std::int64_t>& choices) {
        return choices[random() % choices.size()];
    };
    std::array sides{pick({67, 97, 131}), pick({2, 37, 71}), pick({1, 1, 5, 13})};
    std::ranges::shuffle(sides, random);
    const Size3 size{sides[0], sides[1], sides[2]};
    std::vector<test::Blob> blobs(pick({1, 2, 5}));
    for (std::size_t i = 0; i < blobs.size(); ++i) {
        for (int axis = 0; axis < 3; ++axis) {
            blobs[i].centre[axis] = static_cast<double>(random() % size[axis]);
            blobs[i].radii[axis] = 1 + static_cast<double>(size[axis]) / (i == 0 ? 2 : 5);
        }
        blobs[i].intensity = 100 * static_cast<double>(i + 1);
        blobs[i].label = static_cast<Label>(1 + 300 * i);
    }
    const Spacing spacing{1, static_cast<double>(pick({1, 2})), static_cast<double>(pick({1, 1, 5}))};
    RefineRequest request =
        test::requestFor(test::imageOf(Geometry::aligned(size, spacing), blobs, 40), blobs);
    if (random() % 3 == 0) test::paint(request.labels, blobs[0].box(0.4), 1);
    return request;
}

RefineRequest smallRequest() {
    const std::vector<test::Blob> blobs{{{32, 4, 1}, {7, 3, 2}}};
    return test::requestFor(test::imageOf(Geometry::aligned({44, 8, 3}), blobs), blobs);
}

}  // namespace

TEST_CASE("tiles give the labels of the whole, within the budget, on every device") {
    std::mt19937 random(11);
    int tiledRuns = 0;
    for (int round = 0; round < 8; ++round) {
        const RefineRequest request = randomRequest(random);
        const RefineResult onCpu = refineOn(nullptr, request);
        REQUIRE(onCpu.report.plan == Plan::Whole);

        const std::int64_t hostBudget = onCpu.report.run.peakHostBytes - 1;
        for (const int threads : {1, 3}) {
            withThreads(threads, [&] {
                try {
                    const RefineResult tiled =
                        refineOn(nullptr, request, {.ramBudget = MemoryLimit::bytes(hostBudget)});
                    CHECK(tiled.report.run.peakHostBytes <= hostBudget);
                    CHECK((tiled.labels == onCpu.labels && tiled.uncertainty == onCpu.uncertainty));
                } catch (const BudgetError& error) {
                    CHECK(error.needBytes() > hostBudget);
                }
            });
        }
        for (const auto& gpu : test::gpus()) {
            const RefineResult whole = refineOn(gpu, request, {.vramBudget = MemoryLimit::bytes(200 * kMiB)});
            REQUIRE(whole.report.run.device == DeviceKind::Cuda);
            CHECK((whole.labels == onCpu.labels && whole.uncertainty == onCpu.uncertainty));

            const std::int64_t budget =
                whole.report.run.peakDeviceBytes - 1 - static_cast<std::int64_t>(random() % 100000);
            const RefineResult tiled = refineOn(gpu, request, {.vramBudget = MemoryLimit::bytes(budget)});
            CHECK(tiled.report.run.peakDeviceBytes <= budget);
            if (tiled.report.run.device == DeviceKind::Cpu) continue;
            CHECK(tiled.report.plan == Plan::Tiled);
            CHECK(tiled.report.explanation().starts_with("The GPU memory budget is small: refining in "));
            CHECK((tiled.labels == whole.labels && tiled.uncertainty == whole.uncertainty));
            ++tiledRuns;
        }
    }
    CHECK(tiledRuns >= 4);
}

TEST_CASE("a card with room keeps the study between strokes, and every device gives the same labels") {
    std::mt19937 random(12);
    RefineRequest request = randomRequest(random);
    const RefineResult expected = refineOn(nullptr, request);
    const auto check = [&](const std::shared_ptr<GpuDriver>& gpu) {
        const RefineResult result = refineOn(gpu, request);
        CHECK((result.labels == expected.labels && result.uncertainty == expected.uncertainty));
    };
    test::withEveryInstructionSet([&] { check(nullptr); });
    std::ranges::for_each(test::gpus(), check);

    const auto gpu = std::make_shared<StandInGpu>();
    Compute compute(gpu);
    compute.run([](Workspace&) {});
    const auto bytesSent = [&] {
        gpu->uploaded = 0;
        Refiner(compute, test::tinyNetwork(8)).refine(request);
        return gpu->uploaded.load();
    };
    const std::int64_t first = bytesSent();
    CHECK(first - bytesSent() == std::ssize(request.image->bytes()));
    request.image = std::make_shared<const Image>(
        Image::copyOf<float>(request.image->geometry(), std::vector<float>(request.image->size().count())));
    CHECK(bytesSent() >= std::ssize(request.image->bytes()));
}

TEST_CASE("the reported peak is what the card really held") {
    const auto gpu = std::make_shared<StandInGpu>();
    CHECK(refineOn(gpu, smallRequest()).report.run.peakDeviceBytes == gpu->peakAllocated);
}

TEST_CASE(
    "failing each allocation, copy and launch in turn still gives the right labels, and leaks nothing") {
    const RefineRequest request = smallRequest();
    const auto healthy = std::make_shared<StandInGpu>();
    const LabelVolume expected = refineOn(healthy, request).labels;
    REQUIRE(expected.census()[1].voxels > request.scribbles.census()[1].voxels);

    for (const auto fault : {StandInGpu::Fault::Sticky, StandInGpu::Fault::OutOfMemory}) {
        for (std::int64_t operation = 0; operation < healthy->operations; ++operation) {
            const auto gpu = std::make_shared<StandInGpu>();
            gpu->fault = fault;
            gpu->failAt = operation;
            const RefineResult result = refineOn(gpu, request);
            REQUIRE((result.labels == expected));
            REQUIRE(gpu->allocated == 0);
            if (fault == StandInGpu::Fault::Sticky) REQUIRE(result.report.run.device == DeviceKind::Cpu);
        }
    }
}

TEST_CASE(
    "with too little memory the result is coarse and says so, and with less still the work is refused") {
    const RefineRequest request = smallRequest();
    const auto network = test::tinyNetwork(48);
    Compute compute(nullptr, {.device = DevicePreference::Cpu, .ramBudget = MemoryLimit::bytes(5 * kMiB)});
    Refiner refiner(compute, network);
    const RefineResult coarse = refiner.refine(request);
    CHECK(coarse.report.plan == Plan::Coarse);
    CHECK(coarse.report.run.peakHostBytes <= 5 * kMiB);
    CHECK(coarse.report.explanation().find("coarser") != std::string::npos);
    CHECK(refiner.refine(request).report.plan == Plan::Coarse);

    compute.setSettings({.device = DevicePreference::Cpu});
    CHECK(refiner.refine(request).report.plan == Plan::Whole);

    compute.setSettings({.ramBudget = MemoryLimit::bytes(100 * kKiB)});
    CHECK_THROWS_WITH_AS(Refiner(compute, network).refine(request),
                         doctest::Contains("its budget is 100 KiB"), BudgetError);
}
