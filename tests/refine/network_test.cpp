// The built-in network: against PyTorch, and at the jobs that it is for.

#include <fstream>
#include <utility>

#include <nlohmann/json.hpp>

#include "core/refine/network/network_stage.h"
#include "tests/refine/devices.h"
#include "tests/support/phantom.h"

using namespace limn;
using test::Blob;

namespace {

constexpr Box kFixtureBox = Box::of({64, 64, 64});

// The two are as the fixture's comment defines them.
Image fixtureImage() {
    std::vector<std::int16_t> values;
    forEachVoxel(kFixtureBox, [&](const Index3& at) {
        const auto [x, y, z] = at;
        const std::int64_t r = (x - 30) * (x - 30) + (y - 33) * (y - 33) + 2 * (z - 31) * (z - 31);
        values.push_back(static_cast<std::int16_t>(
            (r < 300 ? 160 : 40) + (7 * x + 13 * y + 29 * z + x * y + 3 * y * z) % 31 + x / 4));
    });
    return Image::copyOf<std::int16_t>(Geometry::aligned(kFixtureBox.size()), values);
}

NetworkInput fixtureScene(const std::string& name) {
    NetworkInput scene{.box = kFixtureBox, .beliefIsPrior = name == "prior"};
    const int belief = name == "prior" ? 127 : (name == "guess" ? 95 : 0);
    forEachVoxel(kFixtureBox, [&](const Index3& at) {
        const auto [x, y, z] = at;
        const std::int64_t r = (x - 30) * (x - 30) + (y - 33) * (y - 33);
        scene.marks.push_back(static_cast<std::int8_t>(
            z != 31 ? 0 : int{y == 33 && x >= 20 && x < 42} - int{r >= 500 && r < 560}));
        const bool inBall = (x - 33) * (x - 33) + (y - 33) * (y - 33) + (z - 30) * (z - 30) < 250;
        scene.belief.push_back(static_cast<std::int8_t>(inBall ? belief : -belief));
    });
    return scene;
}

/// On the GPU if there is one.
RefineResult refined(const RefineRequest& request) {
    static Compute compute(test::realGpu());
    return Refiner(compute).refine(request);
}

const Blob kOrgan{{30, 28, 22}, {18, 14, 12}};
const Size3 kSize{100, 60, 44};

}  // namespace

TEST_CASE("the network gives PyTorch's logits, up to its rounding") {
    const auto fixture = nlohmann::json::parse(std::ifstream(LIMN_NETWORK_FIXTURE));
    const Image image = fixtureImage();
    for (const std::string name : {"marks", "prior", "guess", "ring"}) {
        std::vector<float> logits;
        Compute(test::realGpu()).run([&](Workspace& workspace) {
            const StudyLevels study(workspace.device(), image, levelScaleOf(image));
            NetworkStage stage(workspace, study, *Network::builtIn(), 64, {});
            const NetworkInput scene = fixtureScene(name);
            stage.show(scene);
            logits = name == "ring" ? stage.ringLogits(scene.marks, 0) : stage.logits();
        });
        for (const auto& row : fixture.at(name)) {
            const double expected = row.back();
            CHECK(std::abs(logits[kFixtureBox.offsetOf({row[0], row[1], row[2]})] - expected) <
                  0.5 + 0.05 * std::abs(expected));
        }
    }
}

TEST_CASE("no input can make a run of the built-in weights overflow 16 bits") {
    const Network& network = *Network::builtIn();
    int largest = 0;
    for (const Network::Member* member : {&network.broad(), network.ring()}) {
        for (const Network::Layer& layer : member->layers) {
            if (layer.kind != Convolve::Kind::Same) continue;
            const Convolve kernel{.from = {.channels = network.buffers()[layer.input].channels}};
            for (int out = 0; out < layer.channels; ++out) {
                const Word* weights = &network.weights()[layer.firstWeight + kernel.weightsOf(out)];
                std::vector<std::array<int, 4>> runs(kernel.terms() /
                                                     Convolve::kRunTaps);  // by pair and sign
                for (std::int64_t term = 0; term < kernel.terms(); ++term) {
                    for (int in = 0; in < 4; ++in) {
                        const auto weight =
                            static_cast<std::int8_t>(weights[term * Convolve::kChannelStep] >> in * 8);
                        int& sum = runs[term / Convolve::kRunTaps][(in & 2) + (weight < 0 ? 1 : 0)];
                        sum += std::abs(weight);
                        largest = std::max(largest, sum);
                    }
                }
            }
        }
    }
    CHECK(largest * kLargestActivation <= INT16_MAX);
    CHECK(largest > Convolve::kRunLimit * 9 / 10);
}

TEST_CASE("one stroke gives the same labels with every instruction set, thread count, budget and card") {
    const RefineRequest request =
        test::requestFor(test::imageOf(Geometry::aligned(kSize), {kOrgan}, 90), {kOrgan});
    Compute cpu;
    const RefineResult expected = Refiner(cpu).refine(request);
    const auto check = [&](const std::shared_ptr<GpuDriver>& gpu, const ComputeSettings& settings) {
        Compute compute(gpu, settings);
        const RefineResult result = Refiner(compute).refine(request);
        CHECK((result.report.run.device == DeviceKind::Cuda) == (gpu != nullptr));
        CHECK((result.labels == expected.labels && result.uncertainty == expected.uncertainty));
    };
    test::withEveryInstructionSet([&] { check(nullptr, {}); });
    for (const int threads : {1, 3})
        withThreads(threads, [&] { check(nullptr, {.ramBudget = MemoryLimit::bytes(64 * kMiB)}); });
    if (const auto gpu = test::realGpu()) {
        check(gpu, {});
        check(gpu, {.vramBudget = MemoryLimit::bytes(64 * kMiB)});
    }
}

TEST_CASE("a click offers the lesion and the organ round it, and a hint chooses") {
    const Blob organ{{60, 60, 50}, {45, 40, 35}}, lesion{{50, 55, 50}, {7, 7, 7}, 135};
    RefineRequest request =
        test::requestFor(test::imageOf(Geometry::aligned({120, 120, 100}), {organ, lesion}), {});
    test::paint(request.scribbles, Box::ofVoxel({50, 55, 50}), 1);
    const RefineResult first = refined(request);
    REQUIRE(first.extents.size() == 1);
    CHECK(first.extents[0].chosen == 0);
    for (const Blob& meant : {organ, lesion}) {
        const LabelVolume truth = test::labelsOf(request.image->size(), {meant});
        request.hints = {{first.extents[0].voxel, truth.census()[1].voxels}};
        const RefineResult chosen = refined(request);
        CHECK(test::dice(chosen.labels, truth, 1) > 0.9);
        CHECK(chosen.extents.at(0).sizes == first.extents[0].sizes);
    }
}

TEST_CASE("foreground strokes alone find an object, in any unit of intensity and length") {
    const LabelVolume truth = test::labelsOf(kSize, {kOrgan});
    const LabelVolume plain =
        refined(test::requestFor(test::imageOf(Geometry::aligned(kSize), {kOrgan}), {kOrgan})).labels;
    CHECK(test::dice(plain, truth, 1) > 0.97);

    Blob faint = kOrgan;
    faint.intensity = 1e-7;
    const auto microscopy =
        test::imageOf<double>(Geometry::aligned(kSize, {4e-6, 4e-6, 4e-6}), {faint}, 15e-9);
    CHECK(test::dice(refined(test::requestFor(microscopy, {faint})).labels, plain, 1) > 0.995);
}

TEST_CASE("one stroke removes a leak, one fills a gap, and the rest stays exactly as it was") {
    const Blob other{{85, 30, 22}, {8, 8, 8}}, leak{{50, 28, 22}, {9, 6, 6}},
        gap{{30, 15, 22}, {7, 7, 7}, 0, kNoLabel};
    RefineRequest request = test::requestFor(test::imageOf(Geometry::aligned(kSize), {kOrgan, other}), {});
    Blob rough = other;  // wrong too, but nobody asked
    rough.radii = {5, 10, 6};
    request.labels = test::labelsOf(kSize, {kOrgan, leak, gap, rough});
    test::paint(request.scribbles, {{51, 28, 22}, {57, 29, 23}}, kBackgroundStroke);
    test::paint(request.scribbles, {{26, 18, 22}, {35, 19, 23}}, 1);

    const LabelVolume result = refined(request).labels, truth = test::labelsOf(kSize, {kOrgan, rough});
    std::int64_t wrongBefore = 0, wrongAfter = 0, changedElsewhere = 0;
    forEachVoxel(truth.box(), [&](const Index3& at) {
        wrongBefore += request.labels.at(at) != truth.at(at) ? 1 : 0;
        wrongAfter += result.at(at) != truth.at(at) ? 1 : 0;
        changedElsewhere +=
            result.at(at) != request.labels.at(at) && !leak.holds(at, 1.6) && !gap.holds(at, 1.6) ? 1 : 0;
    });
    CHECK(wrongAfter < wrongBefore / 5);
    CHECK(changedElsewhere == 0);
}

TEST_CASE("a structure far larger than the network's grid keeps its detail") {
    const Blob large{{100, 80, 12}, {85, 60, 9}};
    const auto image = test::imageOf(Geometry::aligned({200, 160, 24}, {1, 1, 5}), {large});
    CHECK(test::dice(refined(test::requestFor(image, {large})).labels, test::labelsOf(image->size(), {large}),
                     1) > 0.985);
}

TEST_CASE("short background strokes on both sides of an object do not cut it off") {
    const Blob tall{{40, 40, 50}, {14, 14, 44}};
    RefineRequest request = test::requestFor(test::imageOf(Geometry::aligned({80, 80, 100}), {tall}), {tall});
    for (const std::int64_t z : {46, 54})
        test::paint(request.scribbles, {{56, 38, z}, {57, 43, z + 1}}, kBackgroundStroke);
    CHECK(test::dice(refined(request).labels, test::labelsOf(request.labels.size(), {tall}), 1) > 0.95);
}

TEST_CASE("a background stroke beside a small correction is no ring round it") {
    RefineRequest request = test::requestFor(test::imageOf(Geometry::aligned(kSize), {kOrgan}), {});
    test::paint(request.scribbles, Box::ofVoxel({30, 28, 22}), 1);
    test::paint(request.scribbles, {{37, 36, 22}, {43, 37, 23}}, 1);
    for (std::int64_t step = 0; step < 20; ++step)
        test::paint(request.scribbles, Box::ofVoxel({35 + step, 50 - step, 22}), kBackgroundStroke);
    CHECK(test::dice(refined(request).labels, test::labelsOf(kSize, {kOrgan}), 1) > 0.95);
}
