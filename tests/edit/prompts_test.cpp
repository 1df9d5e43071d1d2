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

/// As the first box of label 1.
std::optional<Index3> draw(Document& document, const Mask& area) {
    Fences fences;
    return encircle(document, fences, 1, area);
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
        REQUIRE(draw(document, Mask(box)));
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
    REQUIRE(draw(document, Mask({{5, 7, 1}, {60, 26, 2}})));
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
            const Index3 middle = draw(document, Mask(box)).value();
            CHECK(document.scribbles()[0].at(middle) == 1);
            CHECK(box.encloses(document.scribbles()[0].extentOf(1).box));
        }
    }
}

TEST_CASE("a later box takes away the fence that it covers, and none of the user's strokes") {
    const Geometry grid = Geometry::aligned({64, 64, 3});
    Document document(imageOf(grid, {{{32, 32, 1}, {20, 20, 9}}}), threeLabels(grid.size()));
    const Box small{{24, 24, 1}, {40, 40, 2}}, half{{10, 10, 1}, {32, 54, 2}}, large{{8, 8, 1}, {56, 56, 2}};
    const Box own{{30, 30, 1}, {34, 34, 2}};
    const auto refusedIn = [&](const Box& box) {
        return std::ranges::count(document.scribbles()[0].read(box), kBackgroundStroke);
    };
    Fences fences;
    document.paint(Mask(own), {Ink::Kind::Background});
    encircle(document, fences, 1, Mask(small));
    const auto fenced = refusedIn(large);
    CHECK(fenced == own.count() + 68);

    encircle(document, fences, 2, Mask(large));
    CHECK(refusedIn(large) == fenced);
    document.undo();
    encircle(document, fences, 1, Mask(large));
    CHECK(refusedIn(large) == own.count());
    document.undo();
    CHECK(refusedIn(large) == fenced);
    for (const Box& box : {half, large}) encircle(document, fences, 1, Mask(box));
    CHECK((refusedIn(large) == own.count() && refusedIn(own) == own.count()));
}

TEST_CASE("each piece of a lasso is marked, in one undo step, and too many are refused") {
    const Geometry grid = Geometry::aligned({72, 32, 3});
    const std::vector<Blob> blobs{{{14, 16, 1}, {8, 8, 9}}, {{52, 16, 1}, {6, 6, 9}}};
    Document document(imageOf(grid, blobs), threeLabels(grid.size()));
    const Mask slice({{0, 0, 1}, {72, 32, 2}});
    draw(document,
         slice.where([&](const Index3& at) { return blobs[0].holds(at, 1.3) || blobs[1].holds(at, 1.3); }));
    std::array<int, 2> marked{};
    forEachMarked(document, 1, [&](const Index3& at) { ++marked[blobs[1].holds(at) ? 1 : 0]; });
    CHECK(std::ranges::min(marked) > 10);
    document.undo();
    CHECK_THROWS_AS(draw(document, slice.where([](const Index3& at) { return at.x % 2 == 0; })), InputError);
    CHECK(document.scribbles()[0].allZero());
}

TEST_CASE("a wide box of a few thin slices does not bound the structure's depth") {
    for (const double thickness : {1, 5}) {
        const Geometry grid = Geometry::aligned({40, 40, 20}, {1, 1, thickness});
        Document document(imageOf(grid, {{{20, 20, 10}, {12, 12, 8}}}), threeLabels(grid.size()));
        draw(document, Mask({{6, 6, 9}, {35, 35, 12}}));
        CHECK(document.scribbles()[0].extentOf(kBackgroundStroke).box.size().z == (thickness == 1 ? 1 : 5));
    }
}

TEST_CASE("a box finds a new object beside an old one, and marks again the one that it goes round") {
    const Geometry grid = Geometry::aligned({64, 40, 3});
    const Blob faint{{18, 20, 1}, {9, 9, 9}, 50}, bright{{42, 20, 1}, {12, 12, 9}, 200, 700};
    Work work = Work::blank(grid.size());
    work.labelSet.addObjects("Nucleus");
    work.labels.set(0, labelsOf(grid.size(), {bright}));
    Document document(imageOf(grid, {faint, bright}, 5), work);
    Fences fences;
    encircle(document, fences, 701, Mask({{2, 6, 1}, {56, 35, 2}}));
    CHECK(document.scribbles()[0].extentOf(701).voxels > 10);
    forEachMarked(document, 701, [&](const Index3& at) { CHECK(faint.holds(at)); });
    document.undo();
    const Index3 middle = encircle(document, fences, 701, Mask({{29, 6, 1}, {56, 35, 2}})).value();
    CHECK(document.scribbles()[0].at(middle) == 700);
}

}  // namespace limn::test
