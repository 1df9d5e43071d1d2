#include "core/motion/carry.h"

#include <doctest/doctest.h>

#include <random>

#include "core/base/parallel.h"
#include "core/sample/sample_heart.h"
#include "tests/motion/overlap.h"
#include "tests/support/small_document.h"

namespace limn::test {
namespace {

CarryRequest requestOf(const std::shared_ptr<const ImagesInTime>& images, const LabelsInTime& truth,
                       const std::set<int>& drawn) {
    CarryRequest request{{{.voxels = images->front(), .inTime = images}},
                         LabelsInTime(truth.size(), {LabelLayers(images->front()->size())})};
    for (const int frame : drawn) request.frames[frame] = truth[frame];
    return request;
}

struct Ball {
    Index3 centre;
    float grey = 0;
    double radius = 7;
};

/// A ball in noise in each frame.
CarryRequest ballsOf(const std::vector<Ball>& balls, LabelsInTime& truth) {
    const Geometry grid = Geometry::aligned({96, 32, 28});
    const auto images = std::make_shared<ImagesInTime>();
    std::mt19937 random(3);
    for (const auto& [centre, grey, radius] : balls) {
        std::vector<float> values;
        std::vector<Label> labels;
        forEachVoxel(grid.box(), [&](const Index3& at) {
            labels.push_back((grid.centreOf(at) - grid.centreOf(centre)).length() < radius ? 1 : 0);
            values.push_back((labels.back() == 1 ? grey : 100) + static_cast<float>(random() % 11));
        });
        images->push_back(std::make_shared<const Image>(Image::copyOf<float>(grid, values)));
        truth.push_back({LabelVolume(grid.size(), labels)});
    }
    return requestOf(images, truth, {0});
}

TEST_CASE("labels are carried through a whole heartbeat, and give its ejection fraction" *
          doctest::skip(LIMN_SANITIZED)) {
    const SampleHeart heart = SampleHeart::make(10, {112, 100, 8});
    Compute compute;
    const Carried carried = carryInTime(requestOf(heart.images, heart.truth, {0}), compute);
    REQUIRE(carried.frames.size() == 9);
    for (const auto& [frame, proposal] : carried.frames) {
        for (Label id = 1; id <= 3; ++id) {
            CHECK(diceOf(proposal.labels, heart.truth[frame].voxels, id) > 0.85);
            CHECK(proposal.trust.at(id).doubt < kGreatDoubt);
        }
    }
    const auto fractionLeft = [&](const LabelLayers& emptiest) {
        return static_cast<double>(voxelsOf(emptiest, 3)) /
               static_cast<double>(voxelsOf(heart.truth[0].voxels, 3));
    };
    CHECK(diceOf(heart.truth[0].voxels, heart.truth[4].voxels, 3) < 0.6);
    CHECK(std::abs(fractionLeft(carried.frames.at(4).labels) - fractionLeft(heart.truth[4].voxels)) < 0.04);
}

TEST_CASE("a drawn frame is a source for its neighbours, and the threads make no difference" *
          doctest::skip(LIMN_SANITIZED)) {
    const SampleHeart heart = SampleHeart::make(6, {64, 56, 6});
    CarryRequest request = requestOf(heart.images, heart.truth, {0, 3});
    // The user of frame 3 takes the muscle for part of the cavity.
    request.frames[3].voxels = renumbered(heart.truth[3].voxels, {{2, 3}});
    request.frames[1] = {heart.truth[5].voxels, true};
    Compute compute;
    const Carried carried = carryInTime(request, compute);
    CHECK((carried.frames.size() == 4 && !carried.frames.contains(3) && carried.warnings.size() == 1));
    CHECK(diceOf(carried.frames.at(4).labels, renumbered(heart.truth[4].voxels, {{2, 3}}), 3) > 0.9);
    withThreads(
        1, [&] { CHECK(carryInTime(request, compute).frames.at(2).labels == carried.frames.at(2).labels); });
}

TEST_CASE("where nothing moves, even single voxels come back as they are") {
    const SampleHeart heart = SampleHeart::make(1, {64, 56, 6});
    const LabelVolume thin =
        withBox(withBox(heart.truth[0].voxels[0], cube({5, 20, 2}, 1), 9), {{8, 8, 3}, {40, 9, 4}}, 7);
    const auto twice = std::make_shared<const ImagesInTime>(2, heart.images->front());
    Compute compute;
    CHECK(carryInTime(requestOf(twice, {{thin}, {thin}}, {1}), compute).frames.at(0).labels == thin);
}

TEST_CASE("a label follows a structure that drifts far, and stays on one that only changes its grey" *
          doctest::skip(LIMN_SANITIZED)) {
    std::vector<Ball> drifting, fading;
    for (std::int64_t frame = 0; frame < 10; ++frame) drifting.push_back({{12 + 7 * frame, 16, 14}, 200});
    for (const float grey : {300.F, 180.F, 100.F, 40.F}) fading.push_back({{40, 16, 14}, grey});
    Compute compute;
    for (const auto& balls : {drifting, fading}) {
        LabelsInTime truth;
        for (const Carried carried = carryInTime(ballsOf(balls, truth), compute);
             const auto& [frame, proposal] : carried.frames)
            CHECK(diceOf(proposal.labels, truth[frame].voxels, 1) > 0.88);
    }
}

TEST_CASE("a structure that shrinks to a third is not taken for one that fades, and its parts shrink too") {
    LabelsInTime truth;
    CarryRequest request = ballsOf({{{40, 16, 14}, 400, 10}, {{42, 16, 14}, 400, 6.5}}, truth);
    request.frames[0].voxels = withBox(truth[0].voxels[0], cube({40, 14, 12}, 6), 2);
    Compute compute;
    const LabelLayers carried = carryInTime(request, compute).frames.at(1).labels;
    CHECK(diceOf(renumbered(carried, {{2, 1}}), truth[1].voxels, 1) > 0.88);
    CHECK((voxelsOf(carried, 2) > 20 && voxelsOf(carried, 2) < 180));
}

TEST_CASE("a tumour that has shrunk is found again in a scan with other greys") {
    LabelsInTime truth;
    const auto scans = ballsOf({{{40, 16, 14}, 900, 10}, {{41, 16, 14}, 200, 6.5}}, truth).images[0].inTime;
    Compute compute;
    CHECK(diceOf(carryBetween(scans->at(0), truth[0].voxels, {}, *scans->at(1), compute).labels,
                 truth[1].voxels, 1) > 0.88);
}

TEST_CASE("labels are followed in the channel that shows them") {
    LabelsInTime truth, unused;
    const CarryRequest shown = ballsOf({{{40, 16, 14}, 200}, {{45, 16, 14}, 200}}, truth);
    CarryRequest request = ballsOf({{{40, 16, 14}, 100}, {{40, 16, 14}, 100}}, unused);
    request.images.push_back(shown.images[0]);
    Compute compute;
    CHECK(diceOf(carryInTime(request, compute).frames.at(1).labels, truth[1].voxels, 1) > 0.9);
}

TEST_CASE("a frame that shows something else is doubted") {
    const SampleHeart heart = SampleHeart::make(1, {64, 56, 6});
    const auto images = std::make_shared<const ImagesInTime>(
        ImagesInTime{heart.images->front(), ballImage(heart.images->front()->geometry(), {9, 9, 3})});
    Compute compute;
    CHECK(carryInTime(requestOf(images, {heart.truth[0], heart.truth[0]}, {0}), compute)
              .frames.at(1)
              .trust.at(3)
              .doubt > kGreatDoubt);
}

TEST_CASE("carrying keeps to a small budget, can be cancelled, and needs a drawn frame") {
    const SampleHeart heart = SampleHeart::make(3, {112, 100, 8});
    const CarryRequest request = requestOf(heart.images, heart.truth, {0});
    Compute small(nullptr, {.ramBudget = MemoryLimit::parse("12M")}),
        tiny(nullptr, {.ramBudget = MemoryLimit::parse("1M")});
    CHECK(diceOf(carryInTime(request, small).frames.at(1).labels, heart.truth[1].voxels, 3) > 0.8);
    CHECK_THROWS_AS(carryInTime(request, tiny), BudgetError);
    std::stop_source stop;
    CHECK_THROWS_AS(carryInTime(request, small, {stop.get_token(), [&](double) { stop.request_stop(); }}),
                    Cancelled);
    CHECK_THROWS_AS(carryInTime(requestOf(heart.images, heart.truth, {}), small), InputError);
}

}  // namespace
}  // namespace limn::test
