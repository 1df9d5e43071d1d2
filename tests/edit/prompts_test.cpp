#include "core/edit/prompts.h"

#include <doctest/doctest.h>

#include <limits>
#include <random>

#include "tests/support/phantom.h"
#include "tests/support/small_document.h"

namespace limn::test {
namespace {

/// Calls visit(voxel) for each that has a stroke of the label.
void forEachMarked(const Document& document, Label label, const std::function<void(const Index3&)>& visit) {
    forEachVoxel(document.scribbles()[0].extentOf(label).box, [&](const Index3& at) {
        if (document.scribbles()[0].at(at) == label) visit(at);
    });
}

}  // namespace

TEST_CASE("a box leaves a stroke along its structure, bright or dark, and also off the centre") {
    const Geometry grid = Geometry::aligned({96, 96, 40});
    std::mt19937 random(3);
    std::uniform_real_distribution<double> radius(7, 18);
    std::uniform_int_distribution<std::int64_t> slack(0, 6);
    for (int round = 0; round < 16; ++round) {
        CAPTURE(round);
        const Blob blob{{48, 48, 20}, {radius(random), radius(random), 9}, round % 2 == 0 ? 100.0 : -100.0};
        Box box = blob.box();
        for (int axis = 0; axis < 3; ++axis) box.high[axis] += slack(random);
        if (round % 4 < 2) box = box.intersected({{0, 0, 20}, {96, 96, 21}});
        Document document(imageOf(grid, {blob}, 40), threeLabels(grid.size()));
        REQUIRE(encircle(document, 1, Mask(box)));
        forEachMarked(document, 1, [&](const Index3& at) { CHECK(blob.holds(at)); });
        CHECK(static_cast<double>(document.scribbles()[0].extentOf(1).voxels) > 2 * blob.radii.x);
    }
}

TEST_CASE("the stroke of a box spares other strokes, and a neighbour's label") {
    const Geometry grid = Geometry::aligned({64, 32, 3});
    Document document(imageOf(grid, {{{32, 16, 1}, {26, 8, 9}}}, 0), threeLabels(grid.size()));
    const Box neighbour{{18, 0, 0}, {22, 32, 3}}, stroke{{42, 0, 1}, {44, 32, 2}};
    document.paint(Mask(neighbour), {Ink::Kind::Paint, 2});
    document.paint(Mask(stroke), {Ink::Kind::Scribble, 3});
    REQUIRE(encircle(document, 1, Mask({{5, 7, 1}, {60, 26, 2}})));
    const Box marked = document.scribbles()[0].extentOf(1).box;
    CHECK((marked.low.x < neighbour.low.x && marked.high.x > stroke.high.x));
    forEachMarked(document, 1, [&](const Index3& at) { CHECK(!neighbour.contains(at)); });
    CHECK(document.scribbles()[0].extentOf(3).voxels == stroke.count());
}

TEST_CASE("any box marks one of its own voxels, whatever the values") {
    const Geometry grid = Geometry::aligned({30, 27, 5}, {1, 1, 4});
    std::mt19937 random(5);
    const auto below = [&](std::int64_t end) { return static_cast<std::int64_t>(random() % end); };
    for (const double value : {0.0, 100.0, std::numeric_limits<double>::quiet_NaN()}) {
        const auto image = imageOf(grid, {{{15, 13, 2}, {12, 12, 9}, value}}, 0);
        std::vector<Box> boxes{
            grid.box(), {{0, 0, 2}, {30, 27, 3}}, Box::ofVoxel({}), Box::ofVoxel({15, 13, 2})};
        for (int round = 0; round < 20; ++round) {
            const Index3 low{below(30), below(27), below(5)};
            boxes.push_back({low, low + Index3{1 + below(30), 1 + below(30), 1 + below(2)}});
        }
        for (const Box& box : boxes) {
            Document document(image, threeLabels(grid.size()));
            const Index3 middle = encircle(document, 1, Mask(box)).value();
            CHECK(document.scribbles()[0].at(middle) == 1);
            CHECK(box.encloses(document.scribbles()[0].extentOf(1).box));
        }
    }
}

}  // namespace limn::test
