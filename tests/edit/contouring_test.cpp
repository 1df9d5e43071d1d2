#include <doctest/doctest.h>

#include <numbers>
#include <random>

#include "core/edit/brush.h"
#include "core/edit/cut.h"
#include "core/edit/edge_finder.h"
#include "core/edit/finishing.h"
#include "core/edit/lasso.h"
#include "core/edit/prompts.h"
#include "core/edit/slice_copy.h"
#include "core/volume/label_colours.h"
#include "tests/support/small_document.h"
#include "tests/support/tiny_network.h"

namespace limn::test {
namespace {

constexpr Size3 kSize{48, 44, 40};
constexpr WorldVector kUp{0, 0, 1};
constexpr Ink::Kind kPaint = Ink::Kind::Paint;

struct Contouring {
    Label at(const Index3& voxel) const { return document.shown()[0].at(voxel); }
    void refine() { document.showResult(document.revision(), refiner.refine(document.refineRequest()).live); }

    Geometry grid = Geometry::aligned(kSize);
    Document document{ballImage(grid), threeLabels(kSize)};
    Compute compute;
    CaseRefiner refiner{compute, tinyNetwork()};
};

Contour square(double low, double high, double z) {
    Contour contour(kUp);
    contour.ink = {kPaint, 1};
    for (const WorldPoint& at : {WorldPoint{low, low, z}, {high, low, z}, {high, high, z}, {low, high, z}})
        contour.insert(contour.points().size(), at);
    return contour;
}

TEST_CASE_FIXTURE(Contouring, "a polygon changes nothing until it is filled, and then is one undo step") {
    Contour contour = square(4.5, 10.5, 7);
    CHECK(contour.sideNear({7, 4.6, 7}, 1) == 0U);
    contour.move(contour.pointNear({10, 10, 7}, 1).value(), {20.5, 10.5, 7});
    contour.move(1, {20.5, 4.5, 7});
    document.setDraft(contour);
    CHECK((document.shown().allZero() && !document.undoName()));
    SUBCASE("when asked") {
        document.fillDraft();
    }
    SUBCASE("or by what saves or leaves the case") {
        document.endGesture();
    }
    CHECK(!document.draft());
    CHECK(document.shown() == withBox(LabelVolume(kSize), {{5, 5, 7}, {21, 11, 8}}, 1));
    document.undo();
    CHECK((document.shown().allZero() && !document.undoName()));
}

TEST_CASE_FIXTURE(Contouring,
                  "three rough points cling to a ball's edge, and flat ground gives straight sides") {
    const EdgeFinder edges{document.image(), {0, 110}, kUp};
    Contour contour(kUp);
    for (const double angle : {0.3, 2.4, 4.5})
        contour.insert(contour.points().size(),
                       edges.nearest({24 + 7.2 * std::cos(angle), 22 + 7.2 * std::sin(angle), 20}, 2), edges);
    document.paint(lasso(grid, kUp, contour.outline()), {kPaint, 1});
    int wrong = 0;
    forEachVoxel(Box{{0, 0, 20}, {48, 44, 21}}, [&](const Index3& voxel) {
        wrong += (at(voxel) == 1) != (document.image()->valueAt(voxel) > 50);
    });
    CHECK(wrong < 12);  // of 113, of which straight sides miss more than half
    for (const WorldPoint& point : EdgeFinder{document.image(), {500, 600}, kUp}({2, 5, 20}, {40, 5, 20}))
        CHECK(point.y == doctest::Approx(5));
}

TEST_CASE_FIXTURE(Contouring, "paint covers everything, empty voxels, or one label of any layer") {
    document.paint(Mask(cube({0, 0, 0}, 4)), {kPaint, 2});
    document.paint(Mask(cube({4, 0, 0}, 2)), {kPaint, 3});
    document.moveToLayer(3, 1);
    const auto painted = [&](std::optional<Label> over) {
        document.paint(Mask(cube({0, 0, 0}, 10)), {.kind = kPaint, .label = 1, .over = over});
        const std::pair counts(voxelsOf(document.shown(), 1), voxelsOf(document.shown(), 2));
        document.undo();
        return counts;
    };
    using Counts = std::pair<std::int64_t, std::int64_t>;
    CHECK(painted({}) == Counts{1000, 0});
    CHECK(painted(kNoLabel) == Counts{936, 64});
    CHECK(painted(2) == Counts{64, 0});
    CHECK(painted(3) == Counts{8, 64});
}

TEST_CASE("a slice is copied voxel for voxel in a sheared grid, and replaces only its own label") {
    const Geometry grid(kSize, {}, {{{1, 0, 0}, {0, 1, 0}, {0, 1.5, 3}}});
    Document document(ballImage(grid), threeLabels(kSize));
    document.paint(Mask(Box{{5, 5, 7}, {9, 9, 8}}), {kPaint, 1});
    document.paint(Mask(Box{{30, 30, 8}, {32, 32, 9}}), {kPaint, 1});
    document.paint(Mask(Box{{5, 5, 8}, {6, 9, 9}}), {kPaint, 2});
    const LabelLayers before = document.shown();
    const auto copyFrom = [&](std::int64_t slice) {
        return copySlice(document, {.kind = kPaint, .label = 1, .over = kNoLabel},
                         {grid.centreOf({0, 0, slice}), kUp}, grid.steps()[2]);
    };
    CHECK(copyFrom(6) == SliceCopy::Nothing);
    CHECK(copyFrom(7) == SliceCopy::Replaced);
    CHECK(document.shown() ==
          withBox(withBox(LabelVolume(kSize), {{5, 5, 7}, {9, 9, 9}}, 1), {{5, 5, 8}, {6, 9, 9}}, 2));
    document.undo();
    CHECK(document.shown() == before);
    CHECK(copySlice(document, {.kind = kPaint, .label = 1, .over = 9}, {grid.centreOf({0, 0, 7}), kUp},
                    grid.steps()[2]) == SliceCopy::Blocked);
    CHECK(document.shown() == before);
}

TEST_CASE_FIXTURE(Contouring, "an edit of a whole label unchecks the slices that it changes") {
    document.paint(Mask(Box{{5, 5, 5}, {9, 9, 9}}), {kPaint, 1});
    for (const std::int64_t slice : {5, 6, 7}) document.setChecked({1, 2, slice}, true);
    cutAway(document, {{1, Mask(cube({5, 5, 5}, 1))}});
    document.applyFinishing("Grow", withBox(document.shown()[0], cube({9, 5, 7}, 1), 1), 0);
    CHECK(document.work().checked == CheckedSlices{{1, 2, 6}});
    document.undo();
    document.undo();
    CHECK(document.work().checked.size() == 3);
}

TEST_CASE_FIXTURE(Contouring, "no stroke changes a label on its checked slices, and the hand still does") {
    const Box slice{{0, 0, 20}, {48, 44, 21}};
    CHECK_THROWS_AS(document.setChecked({1, 2, 20}, true), InputError);
    document.paint(Mask(Box{{22, 20, 20}, {26, 24, 21}}), {kPaint, 1});
    document.setChecked({1, 2, 20}, true);
    const std::vector<Label> checked = document.shown()[0].read(slice);
    document.paint(Mask(Box{{20, 22, 18}, {28, 23, 23}}), {Ink::Kind::Scribble, 1});
    document.paint(Mask(cube({22, 20, 20}, 1)), {Ink::Kind::Background});
    refine();
    CHECK(document.shown()[0].read(slice) == checked);
    CHECK(voxelsOf(document.shown(), 1) > 100);
    CHECK(document.scribbles()[0].at({20, 22, 20}) == kNoLabel);

    document.setChecked({1, 2, 20}, false);
    refine();
    CHECK(document.shown()[0].read(slice) != checked);
    document.undo();
    CHECK(document.shown()[0].read(slice) == checked);
    document.paint(Mask(cube({1, 1, 20}, 1)), {kPaint, 1});
    CHECK(at({1, 1, 20}) == 1);
    document.startAfresh(1);
    CHECK(document.work().checked.empty());
}

TEST_CASE("margins follow the patient's six sides however the grid lies") {
    Distances distances;
    distances.sides = {2, 7, 0, 4, 6, 3};
    const Index3 marker{24, 22, 20};
    for (const Geometry::Steps& steps :
         std::vector<Geometry::Steps>{{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}},
                                      {{{0, -1, 0}, {0, 0, 1}, {-1, 0, 0}}},
                                      {{{0.8, 0.6, 0}, {-0.48, 0.64, 0.6}, {0.36, -0.48, 0.8}}}}) {
        const Geometry grid(kSize, {}, steps);
        const LabelVolume grown =
            grow({withBox(LabelVolume(kSize), Box::ofVoxel(marker), 1), grid, 1}, distances);
        std::array<double, 6> reach{};
        forEachVoxel(grid.box(), [&](const Index3& voxel) {
            const WorldVector way = grid.centreOf(voxel) - grid.centreOf(marker);
            for (int side = 0; side < 6 && grown.at(voxel) == 1; ++side)
                reach[side] = std::max(reach[side], way[side / 2] * (side % 2 == 0 ? -1 : 1));
        });
        const double slack = steps[0].x == 0.8 ? 0.9 : 1e-9;
        for (int side = 0; side < 6; ++side) CHECK(std::abs(reach[side] - distances.sides[side]) <= slack);
    }
    const LabelVolume block = withBox(LabelVolume(kSize), cube({10, 10, 10}, 20), 1);
    CHECK(shrink({block, Geometry::aligned(kSize), 1}, distances) ==
          withBox(LabelVolume(kSize), {{12, 10, 16}, {23, 26, 27}}, 1));
}

TEST_CASE("six distances that are all but equal give what one does") {
    std::mt19937 random(5);
    for (int trial = 0; trial < 6; ++trial) {
        LabelVolume labels(kSize);
        for (int part = 0; part < 5; ++part)
            labels = withBox(labels,
                             cube(kSize.indexAt(static_cast<std::int64_t>(random()) % kSize.count()), 9)
                                 .intersected(labels.box()),
                             part % 2 + 1);
        const FinishingTarget target{labels, Geometry::aligned(kSize, {0.8, 0.8, 0.8 + trial}), 1};
        Distances nearly = 3.3;
        nearly.sides[0] += 1e-9;
        CHECK(grow(target, nearly) == grow(target, 3.3));
        CHECK(shrink(target, nearly) == shrink(target, 3.3));
    }
}

TEST_CASE("on any plane, a stroke leaves no gap, and a loop's fence stays outside it") {
    std::mt19937 random(3);
    std::normal_distribution<double> any;
    for (int trial = 0; trial < 20; ++trial) {
        const Geometry grid = Geometry::aligned(kSize, {1, 1, 1.0 + trial % 3});
        const WorldVector normal = WorldVector{any(random), any(random), any(random)}.normalised(),
                          right = normal.cross({1, 2, 3}).normalised(), down = normal.cross(right);
        const WorldPoint middle = grid.centre();
        Document document(ballImage(grid), threeLabels(kSize));
        document.paint(sweep(grid, {8}, normal, middle - right * 12, middle + right * 12), {kPaint, 1});
        std::uniform_real_distribution<double> share(-1, 1);
        for (int probe = 0; probe < 200; ++probe)
            CHECK(document.shown().at(
                      grid.voxelAt(middle + right * (12 * share(random)) + down * (1.5 * share(random)))
                          .value()) == 1);

        document.undo();
        std::vector<WorldPoint> loop(24);
        for (int corner = 0; corner < 24; ++corner)
            loop[corner] = middle + right * (14 * std::cos(corner * std::numbers::pi / 12)) +
                           down * (14 * std::sin(corner * std::numbers::pi / 12));
        Fences fences;
        const Index3 dot = encircle(document, fences, 1, normal, loop).value();
        CHECK(2 * std::abs((grid.centreOf(dot) - middle).dot(normal)) <=
              voxelDepthAlong(grid, normal) + 1e-6);
        CHECK(voxelsOf(document.scribbles(), kBackgroundStroke) > 30);
        forEachVoxel(document.scribbles().census()[kBackgroundStroke].box, [&](const Index3& voxel) {
            if (document.scribbles().at(voxel) == kBackgroundStroke)
                CHECK((grid.centreOf(voxel) - middle).length() > 10);
        });
    }
}

TEST_CASE_FIXTURE(Contouring, "a cut takes what is seen on one side, of the labels that it is for") {
    document.paint(Mask(cube({10, 10, 10}, 10)), {kPaint, 1});
    document.paint(Mask(cube({10, 10, 25}, 10)), {kPaint, 2});
    const Projection fromBelow = [](const WorldPoint& point) { return FlatPoint{point.x, point.y}; };
    cutAway(document, seenWithin(allRightOf({0, 12.5}, {1, 12.5}), fromBelow, document.shown(), grid, {1}));
    CHECK(document.shown().census()[1].box == Box{{10, 10, 10}, {20, 13, 20}});
    CHECK(voxelsOf(document.shown(), 2) == 1000);
    CHECK(document.undoName() == "Cut");
}

TEST_CASE_FIXTURE(Contouring,
                  "merging joins labels of any layers in one step, unless a third would lose voxels") {
    document.paint(Mask(cube({0, 0, 0}, 4)), {kPaint, 3});
    document.moveToLayer(3, 1);
    document.paint(Mask(cube({2, 2, 2}, 4)), {kPaint, 2});
    document.paint(Mask(cube({20, 0, 0}, 2)), {kPaint, 1});
    const Work before = document.work();
    CHECK_THROWS_AS(document.mergeLabels({3}, 1), InputError);
    setLocked(document, 2, true);
    CHECK_THROWS_AS(document.mergeLabels({2, 3}, 1), InputError);
    document.undo();
    CHECK(document.work() == before);
    document.mergeLabels({2, 3}, 1);
    CHECK((document.labelSet().size() == 1 && voxelsOf(document.shown(), 1) == 64 + 64 - 8 + 8));
    document.undo();
    CHECK(document.work() == before);
}

TEST_CASE("117 labels get colours that stay apart, and so does a new one among a file's") {
    double nearest = 1, nearestInARow = 1;
    for (Label id = 2; id <= 117; ++id) {
        for (Label other = 1; other < id; ++other)
            nearest = std::min(nearest, distanceBetween(defaultColour(id), defaultColour(other)));
        nearestInARow = std::min(nearestInARow, distanceBetween(defaultColour(id), defaultColour(id - 1)));
    }
    CHECK(nearest > 0.045);
    CHECK(nearestInARow > 0.15);
    LabelSet labels;
    labels.put({1, "Liver", defaultColour(2)});
    CHECK(distanceBetween(freeColour(labels, 2), defaultColour(2)) > 0.15);
}

TEST_CASE("a copy of a label set does not change with it") {
    LabelSet labels = threeLabels(kSize).labelSet;
    const LabelSet copy = labels;
    labels.put({2, "Spleen"});
    labels.remove(std::set<Label>{1, 3});
    CHECK((copy == threeLabels(kSize).labelSet && labels.size() == 1 && labels.find(2)->name == "Spleen"));
}

}  // namespace
}  // namespace limn::test
