// How good the labels are, on generated studies that the trainer's generator did not make. Results are exact,
// so each floor lies just under what the engine reaches. The last cases show that a broken part falls through
// them.

#include <doctest/doctest.h>

#include <utility>

#include "core/refine/network/network.h"
#include "core/sample/sample_study.h"
#include "tests/refine/simulated_user.h"

using namespace limn;
using test::Prompt;
using test::SimulatedUser;

namespace {

constexpr double kClickFloor = 0.955, kStrokeFloor = 0.965, kRingFloor = 0.96, kCorrectedFloor = 0.965,
                 kRepairedFloor = 0.965, kClickRepairedFloor = 0.96, kEdgeFloor = 0.994;
constexpr double kWorstFall = 0.05;
constexpr std::array kOrgans{SampleStudy::kLiver, SampleStudy::kSpleen, SampleStudy::kLesion};

const SampleStudy& sample() {
    static const SampleStudy study = makeSampleStudy();
    return study;
}

struct Engine {
    std::shared_ptr<const Network> network;
    Compute compute{nullptr};
    Refiner refiner{compute, network};

    SimulatedUser userOf(Label organ) { return {refiner, sample().image, sample().truth, organ, organ}; }

    double firstDice(Prompt prompt) {
        double sum = 0;
        for (const Label organ : kOrgans) sum += userOf(organ).begin(prompt);
        return sum / kOrgans.size();
    }

    double repairedDice(Prompt prompt = Prompt::Stroke) {
        double sum = 0;
        for (const Label organ : kOrgans) {
            SimulatedUser user = userOf(organ);
            const double flawed = user.beginWithFlaws();
            REQUIRE(flawed < 0.93);
            user.correct(prompt);
            sum += user.correct(prompt);
        }
        return sum / kOrgans.size();
    }

    /// A knobbly structure, whose knobs are finer than the network's cells. Only the CRF can follow them.
    double edgeDice(const RefineSettings& settings) {
        const test::Blob body{{80, 80, 20}, {60, 60, 12}};
        std::vector blobs{body};
        for (int knob = 0; knob < 1500; ++knob) {
            const std::array towards{test::noiseAt({knob, 0, 0}), test::noiseAt({knob, 1, 0}),
                                     test::noiseAt({knob, 2, 0})};
            test::Blob& added = blobs.emplace_back(test::Blob{body.centre, {1.6, 1.6, 1}});
            for (int axis = 0; axis < 3; ++axis)
                added.centre[axis] +=
                    body.radii[axis] * towards[axis] / std::hypot(towards[0], towards[1], towards[2]);
        }
        RefineRequest request =
            test::requestFor(test::imageOf(Geometry::aligned({160, 160, 40}, {1, 1, 2}), blobs), {body});
        request.settings = settings;
        return test::dice(refiner.refine(request).labels, test::labelsOf(request.image->size(), blobs), 1);
    }
};

}  // namespace

TEST_CASE_FIXTURE(Engine, "first strokes find an organ") {
    CHECK(firstDice(Prompt::Click) > kClickFloor);
    CHECK(firstDice(Prompt::Stroke) > kStrokeFloor);
    CHECK(firstDice(Prompt::Ring) > kRingFloor);
}

TEST_CASE_FIXTURE(Engine, "corrections improve a result, and none undoes it") {
    double sum = 0;
    for (const Label organ : kOrgans) {
        SimulatedUser user = userOf(organ);
        double dice = user.begin(Prompt::Stroke);
        for (int round = 0; round < 3; ++round) {
            const double before = std::exchange(dice, user.correct());
            CHECK(dice > before - kWorstFall);
        }
        sum += dice;
    }
    CHECK(sum / kOrgans.size() > kCorrectedFloor);
}

TEST_CASE_FIXTURE(Engine, "two strokes or clicks repair a bite and a leak") {
    CHECK(repairedDice(Prompt::Click) > kClickRepairedFloor);
    CHECK(repairedDice() > kRepairedFloor);
}

TEST_CASE_FIXTURE(Engine, "the CRF brings a border to the image's edge") {
    CHECK(edgeDice({}) > kEdgeFloor);
    CHECK(edgeDice({.crf = false}) < kEdgeFloor);
    CHECK(edgeDice({.smoothness = 4, .edgeSensitivity = 0.25}) < kEdgeFloor);
}

TEST_CASE("a network that has lost a block falls through the floors") {
    Tensors tensors = builtInTensors();
    std::ranges::fill(tensors.at("dec.0.0.b.weight").values, 0.0F);
    Engine broken{std::make_shared<const Network>(tensors, Network::kTrainedEdge)};
    CHECK(broken.firstDice(Prompt::Stroke) < kStrokeFloor);
    CHECK(broken.repairedDice() < kRepairedFloor);
}
