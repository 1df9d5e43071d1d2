// The built-in network: against PyTorch, and at the jobs that it is for.

#include <fstream>
#include <utility>

#include <nlohmann/json.hpp>

#include "core/refine/network_stage.h"
#include "tests/refine/devices.h"
#include "tests/support/phantom.h"

using namespace limn;
using test::Blob;

namespace {

/// As the fixture's comment defines it.
CellScene fixtureScene(const std::string& name) {
    CellScene scene{.grid = {Box::of({64, 64, 64}), 64}, .beliefIsPrior = name == "prior"};
    forEachVoxel(scene.grid.box, [&](const Index3& at) {
        const auto [x, y, z] = at;
        const std::int64_t r = (x - 30) * (x - 30) + (y - 33) * (y - 33) + 2 * (z - 31) * (z - 31);
        const std::int64_t value =
            (r < 300 ? 160 : 40) + (7 * x + 13 * y + 29 * z + x * y + 3 * y * z) % 31 + x / 4;
        scene.image.push_back(static_cast<float>(value));
        scene.marks.push_back(static_cast<std::int8_t>(
            z != 31 ? 0 : int{y == 33 && x >= 20 && x < 42} - int{r >= 500 && r < 560}));
        const float ball = (x - 33) * (x - 33) + (y - 33) * (y - 33) + (z - 30) * (z - 30) < 250 ? 1 : -1;
        if (name == "prior" || name == "guess")
            scene.belief.push_back(scene.beliefIsPrior ? ball : 0.75F * ball);
    });
    scene.summarise();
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

TEST_CASE("the network gives PyTorch's logits, and the same on the CPU and the GPU") {
    const auto fixture = nlohmann::json::parse(std::ifstream(LIMN_NETWORK_FIXTURE));
    for (const std::string name : {"marks", "prior", "guess", "ring"}) {
        const CellScene scene = fixtureScene(name);
        std::vector<float> logits;
        const auto job = [&](Workspace& workspace) {
            logits = NetworkStage(workspace, *Network::builtIn(), 64, {})
                         .logits(scene, name == "ring" ? Member::Ring : Member::Broad);
        };
        Compute().run(job);
        for (const auto& row : fixture.at(name)) {
            const float logit = logits[scene.grid.size().offsetOf({row[0], row[1], row[2]})];
            CHECK(logit == doctest::Approx(row.back().get<double>()).epsilon(0.01));
        }
        if (const auto gpu = test::realGpu()) {
            const std::vector<float> onCpu = std::exchange(logits, {});
            CHECK(Compute(gpu).run(job).device == DeviceKind::Cuda);
            CHECK((logits == onCpu));
        }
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
