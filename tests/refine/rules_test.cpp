// What holds of every result, whatever the network says.

#include <random>

#include "core/refine/network/cell_grid.h"
#include "tests/refine/devices.h"
#include "tests/support/phantom.h"
#include "tests/support/tiny_network.h"

using namespace limn;
using test::Blob;
using test::paint;

namespace {

const Blob kLeft{{14, 14, 8}, {8, 7, 5}, 100, 1}, kRight{{104, 14, 8}, {8, 7, 5}, 100, 300};

struct Bench {
    std::shared_ptr<test::StandInGpu> gpu = std::make_shared<test::StandInGpu>();
    Compute compute;
    Refiner refiner{compute, test::tinyNetwork()};
    RefineRequest request =
        test::requestFor(test::imageOf(Geometry::aligned({120, 30, 16}), {kLeft, kRight}), {});
    LabelVolume truth = test::labelsOf(request.image->size(), {kLeft, kRight});

    LabelVolume result() { return refiner.refine(request).labels; }
};

}  // namespace

TEST_CASE_FIXTURE(
    Bench, "background strokes alone give nothing, and labels with no strokes come back as they were") {
    paint(request.scribbles, {{3, 3, 3}, {50, 4, 4}}, kBackgroundStroke);
    CHECK(result().allZero());
    request.labels = truth;
    CHECK((result() == truth));
}

TEST_CASE_FIXTURE(Bench, "scribbled voxels keep their label, even against the image") {
    test::scribbleInside(request.scribbles, kLeft);
    paint(request.scribbles, Box::ofVoxel({15, 16, 9}), kBackgroundStroke);
    paint(request.scribbles, Box::ofVoxel({12, 12, 7}), kMaxLabel);
    const LabelVolume labels = result();
    CHECK(labels.at({15, 16, 9}) == kNoLabel);
    CHECK(labels.at({12, 12, 7}) == kMaxLabel);
    CHECK(labels.at({14, 14, 8}) == 1);
}

TEST_CASE_FIXTURE(Bench, "separate objects share a label, and unmarked ones stay out") {
    test::scribbleInside(request.scribbles, kLeft);
    CHECK(test::dice(result(), truth, 1) > 0.9);
    CHECK(result().census()[1].box.high.x < 30);
    Blob twin = kRight;
    twin.label = 1;
    test::scribbleInside(request.scribbles, twin);
    CHECK(test::dice(result(), test::labelsOf(truth.size(), {kLeft, twin}), 1) > 0.9);
}

TEST_CASE_FIXTURE(Bench, "a stroke on one structure neither changes nor recomputes a distant one") {
    Compute counted(gpu);
    Refiner remembering(counted, test::tinyNetwork(8));
    counted.run([](Workspace&) {});
    const auto operationsFor = [&](LabelVolume& labels) {
        const std::int64_t before = gpu->operations;
        labels = remembering.refine(request).labels;
        return gpu->operations - before;
    };
    LabelVolume first, both, again;
    test::scribbleInside(request.scribbles, kLeft);
    const std::int64_t alone = operationsFor(first);
    test::scribbleInside(request.scribbles, kRight);
    CHECK(operationsFor(both) < alone * 3 / 2);
    CHECK(test::dice(first, both, 1) == 1);
    CHECK(operationsFor(again) <= 1);
    CHECK((again == both));
}

TEST_CASE_FIXTURE(Bench, "a result never depends on the requests and sketches before it") {
    std::mt19937 random(2);
    const auto network = test::tinyNetwork(8);
    Refiner remembering(compute, network);
    const std::array<Label, 5> values{1, 1, 300, kBackgroundStroke, kNoLabel};
    for (int round = 0; round < 30; ++round) {
        const Index3 at = truth.size().indexAt(static_cast<std::int64_t>(random() % truth.size().count()));
        const Label value = values[random() % values.size()];
        paint(request.scribbles,
              Box::ofVoxel(at).grown(value == kNoLabel ? Index3{20, 20, 20} : Index3{4, 0, 0}), value);
        if (round % 10 == 7) request.labels = remembering.refine(request).labels;
        if (round % 10 == 9) request.locked = round < 20 ? std::set<Label>{300} : std::set<Label>{};
        if (round % 4 == 1) request.hints.push_back({at, static_cast<std::int64_t>(random() % 3000)});
        if (round % 2 == 0) remembering.sketch(request);
        const RefineResult recalled = remembering.refine(request),
                           fresh = Refiner(compute, network).refine(request);
        REQUIRE((recalled.labels == fresh.labels && recalled.uncertainty == fresh.uncertainty &&
                 recalled.extents == fresh.extents));
    }
}

TEST_CASE_FIXTURE(Bench,
                  "a new label takes voxels from accepted ones only where its strokes reach into them") {
    paint(request.labels, {{17, 0, 0}, {30, 30, 16}}, 7);
    const LabelExtent accepted = request.labels.census()[7];
    paint(request.scribbles, {{9, 14, 8}, {16, 15, 9}}, 1);
    CHECK((result().census()[7] == accepted));
    paint(request.scribbles, {{9, 14, 8}, {19, 15, 9}}, 1);
    CHECK(result().at({19, 13, 7}) == 1);
    CHECK(result().at({28, 13, 7}) == 7);
}

TEST_CASE_FIXTURE(Bench, "a locked label neither gains nor loses a voxel") {
    paint(request.labels, {{12, 0, 0}, {16, 30, 16}}, 7);
    request.locked = {7};
    test::scribbleInside(request.scribbles, kLeft);
    paint(request.scribbles, {{10, 3, 3}, {20, 4, 4}}, kBackgroundStroke);
    paint(request.scribbles, {{100, 14, 8}, {108, 15, 9}}, 7);
    CHECK((result().census()[7] == request.labels.census()[7]));
    CHECK(result().at({10, 14, 8}) == 1);
}

TEST_CASE_FIXTURE(Bench, "outside the region only scribbled voxels change") {
    test::scribbleInside(request.scribbles, kLeft);
    test::scribbleInside(request.scribbles, kRight);
    request.settings.region = Box{{-5, 0, 7}, {60, 30, 10}};
    Census census = result().census();
    CHECK(request.settings.region->encloses(census[1].box));
    CHECK(census[1].voxels > 300);
    CHECK((census[300] == request.scribbles.census()[300]));
}

TEST_CASE_FIXTURE(Bench, "a sketch follows a growing stroke, and leaves a distant result as it is") {
    test::scribbleInside(request.scribbles, kRight);
    const LabelVolume before = result();
    LabelVolume sketch;
    for (std::int64_t end = 10; end <= 19; end += 3) {
        paint(request.scribbles, {{9, 14, 8}, {end, 15, 9}}, 1);
        sketch = refiner.sketch(request);
    }
    CHECK(test::dice(sketch, truth, 1) > 0.85);
    CHECK(test::dice(sketch, before, 300) == 1);
}

TEST_CASE_FIXTURE(Bench, "the scale and offset of the intensities do not matter") {
    test::scribbleInside(request.scribbles, kLeft);
    const LabelVolume expected = result();
    std::vector<float> plain(truth.size().count());
    request.image->read(truth.box(), plain);
    const auto check = [&]<typename Stored>(Stored factor, Stored offset) {
        std::vector<Stored> stored(plain.size());
        std::ranges::transform(plain, stored.begin(), [&](float value) {
            return static_cast<Stored>(double{value} * factor + offset);
        });
        request.image =
            std::make_shared<const Image>(Image::copyOf<Stored>(request.image->geometry(), stored));
        CAPTURE(factor);
        CAPTURE(offset);
        CHECK(test::dice(result(), expected, 1) > 0.995);
    };
    check(1e36F, 0.0F);
    check(1e-36F, 0.0F);
    check(1.0, 1e12);
    check(1e300, -1e305);
    check(1e-300, 0.0);
    check(std::int32_t{1}, std::int32_t{2'000'000'000});
}

TEST_CASE_FIXTURE(Bench, "non-finite and constant images are refined without harm") {
    test::scribbleInside(request.scribbles, kLeft);
    const auto image = test::imageOf(request.image->geometry(), {kLeft});
    const std::span voxels(reinterpret_cast<float*>(image->bytes().data()), truth.size().count());
    for (std::size_t i = 0; i < voxels.size(); i += 97) voxels[i] = std::array{NAN, INFINITY, -3e38F}[i % 3];
    request.image = image;
    CHECK(test::dice(result(), truth, 1) > 0.85);
    request.image = test::imageOf(image->geometry(), {}, 0);
    CHECK(result().at({14, 14, 8}) == 1);
}

TEST_CASE_FIXTURE(Bench, "requests that do not fit the study are input errors, and a stop is no failure") {
    test::scribbleInside(request.scribbles, kLeft);
    const auto refused = [&](const auto& spoil) {
        RefineRequest spoilt = request;
        spoil(spoilt);
        CHECK_THROWS_AS(refiner.refine(spoilt), InputError);
    };
    refused([](RefineRequest& r) { r.image.reset(); });
    refused([](RefineRequest& r) { r.labels = LabelVolume({120, 30, 17}); });
    refused([](RefineRequest& r) { r.scribbles = {}; });
    refused([](RefineRequest& r) { r.settings.reach = NAN; });
    refused([](RefineRequest& r) { r.settings.region = Box{{200, 0, 0}, {300, 5, 5}}; });
    refused([](RefineRequest& r) { paint(r.labels, Box::ofVoxel({}), kBackgroundStroke); });
    std::stop_source stop;
    stop.request_stop();
    CHECK_THROWS_AS(refiner.refine(request, stop.get_token()), Cancelled);
}

TEST_CASE_FIXTURE(Bench, "a refinement that is stopped again and again goes on, to the same result") {
    for (const Blob& blob : {kLeft, kRight}) test::scribbleInside(request.scribbles, blob);
    for (const std::int64_t y : {9, 11, 17, 19})
        paint(request.scribbles, {{12, y, 6}, {16, y + 1, 7}}, kBackgroundStroke);
    Compute onCard(gpu);
    const auto unbroken = [&] { return Refiner(onCard, test::tinyNetwork()).refine(request); };
    const RefineResult expected = unbroken();
    const std::int64_t before = gpu->operations;
    unbroken();
    const std::int64_t whole = gpu->operations - before;

    Refiner stopped(onCard, test::tinyNetwork());
    std::optional<RefineResult> result;
    int turns = 0;
    for (; !result && turns < 10; ++turns) {
        gpu->stop = {};
        gpu->stopAt = gpu->operations + whole / 3;
        try {
            result = stopped.refine(request, gpu->stop.get_token());
        } catch (const Cancelled&) {
            CHECK(stopped.rememberedBytes() > 0);
        }
    }
    CHECK(turns >= 3);
    CHECK((result.value().labels == expected.labels));
    CHECK((result.value().uncertainty == expected.uncertainty));
}

TEST_CASE("every voxel of a box has a cell, and every cell a voxel") {
    for (const std::int64_t length : {1, 2, 7, 16, 17, 31, 32, 100}) {
        const CellGrid grid{{{5, 0, 0}, {5 + length, 1, 1}}, 16};
        std::int64_t next = 0;
        forEachVoxel(grid.box, [&](const Index3& at) {
            const Box cells = grid.cellsOf(Box::ofVoxel(at));
            REQUIRE_FALSE(cells.empty());
            REQUIRE(cells.low.x <= next);
            REQUIRE(grid.voxelsOf(cells).contains(at));
            next = cells.high.x;
        });
        CHECK(next == 16);
    }
}
