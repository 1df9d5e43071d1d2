#include <doctest/doctest.h>

#include <numeric>
#include "core/edit/object_edits.h"
#include "core/edit/prompts.h"
#include "core/edit/threshold.h"
#include "core/volume/objects.h"
#include "core/volume/overlap.h"
#include "tests/support/phantom.h"
#include "tests/support/small_document.h"

namespace limn::test {
namespace {

constexpr Size3 kSize{64, 40, 40};
constexpr Box kFirst = cube({4, 4, 4}, 10), kSecond = cube({14, 4, 4}, 8), kFar = cube({40, 20, 20}, 6);

/// Label 2, and in layer 1 the objects 1 and 3, which touch, and 700.
struct Nuclei {
    static Work work() {
        Work made = Work::blank(kSize);
        made.labelSet.put({.id = 2, .name = "Tissue"});
        made.labelSet.addObjects("Nucleus");
        made.labels.set(1, withBox(withBox(withBox(LabelVolume(kSize), kFirst, 1), kSecond, 3), kFar, 700));
        return made;
    }

    Census objects() const { return objectsOf(document.shown(), document.labelSet()); }

    Document document{ballImage(Geometry::aligned(kSize)), work()};
    Label kind = document.labelSet().objects()->id;
};

TEST_CASE("a file with very many ids opens as objects, and no label takes one of their ids") {
    const Geometry grid = Geometry::aligned({50, 50, 30});
    std::vector<Label> ids(grid.size().count());
    std::iota(ids.begin(), ids.end(), Label{1});
    const LabelVolume many(grid.size(), ids);
    Document document(test::ballImage(grid), Work::blank(grid.size()));
    document.replaceLabels("Open", many, {});
    CHECK((document.shown() == LabelLayers(many)));
    CHECK(document.labelSet().size() == 1);
    CHECK(objectsOf(document.shown(), document.labelSet()).size() == ids.size());
    CHECK(freeIdBeside(document.shown(), document.labelSet()) > ids.back());
    CHECK(document.nextObject() > ids.back());
}

TEST_CASE_FIXTURE(Nuclei, "objects are not listed, and no label takes an id of theirs") {
    CHECK(document.labelSet().size() == 2);
    CHECK(objects().size() == 3);
    CHECK(document.labelSet().describe(700).name == "Nucleus 700");
    CHECK(document.labelSet().describe(700).layer == 1);
    CHECK(document.nextObject() == 701);
    CHECK(objectAfter(1, document.labelSet()) == 3);
    CHECK(document.labelSet().freeId() > kAboveObjects);

    const LabelLayers before = document.shown();
    document.replaceLabels("Open", before[1], withObjectsListed(document.labelSet(), before));
    CHECK((document.shown() == before && document.labelSet().size() == 2));
}

TEST_CASE("labels with real names are not taken for numbered objects") {
    LabelSet names;
    for (Label id = 1; const char* name : {"L1", "Rib 12", "cell 3", "cell 4", "Lobe 5"})
        names.put({id++, name});
    CHECK(numberedLabels(names) == std::set<Label>{3, 4});
}

TEST_CASE_FIXTURE(Nuclei, "a box leaves a stroke in the layer of its label or object") {
    const std::array<WorldPoint, 4> outline{{{20, 5, 32}, {50, 5, 32}, {50, 35, 32}, {20, 35, 32}}};
    Fences fences;
    for (const Label id : {2, 701}) REQUIRE(encircle(document, fences, id, {0, 0, 1}, outline));
    CHECK(document.scribbles()[0].census()[2].voxels > 5);
    CHECK(document.scribbles()[1].census()[701].voxels > 5);
}

TEST_CASE_FIXTURE(Nuclei, "objects are merged and deleted, and undo brings each back") {
    const Census before = objects();
    const std::vector<Label> crossed =
        objectsAlong(document, std::array{WorldPoint{6, 6, 6}, WorldPoint{16, 6, 6}});
    CHECK(crossed == std::vector<Label>{1, 3});
    mergeObjects(document, crossed);
    CHECK(objects()[1].voxels == kFirst.count() + kSecond.count());
    deleteObjects(document, {700});
    CHECK(objects().size() == 1);
    document.undo();
    document.undo();
    CHECK(objects() == before);

    LabelSet fewer = document.labelSet();
    fewer.remove(kind);
    document.setLabelSet("Remove", fewer);
    CHECK((document.shown().allZero() && document.labelSet() == fewer));
}

TEST_CASE_FIXTURE(Nuclei, "a locked kind keeps all its objects") {
    setLocked(document, kind, true);
    const Census before = objects();
    document.paint(Mask(Box::of(kSize)), {Ink::Kind::Erase});
    document.paint(Mask(cube({50, 0, 0}, 4)), {Ink::Kind::Paint, 701});
    CHECK_THROWS_AS(deleteObjects(document, {1}), InputError);
    CHECK(objects() == before);
}

TEST_CASE_FIXTURE(Nuclei, "a new object accepts the last, unless it starts on it") {
    const Box found = cube({30, 2, 2}, 9);
    document.paint(Mask(cube({33, 5, 5}, 1)), {Ink::Kind::Scribble, 701});
    LabelLayers result = document.shown();
    result.set(1, withBox(result[1], found, 701));
    document.showResult(document.revision(), {result});

    document.paint(Mask(cube({36, 5, 5}, 1)), {Ink::Kind::Scribble, document.nextObject()});
    CHECK(document.scribbles().census().size() == 2);
    document.undo();
    document.paint(Mask(cube({55, 5, 5}, 1)), {Ink::Kind::Scribble, document.nextObject()});
    CHECK((document.work().labels == result && document.scribbles().census().size() == 1));
    document.undo();
    CHECK((voxelsOf(document.scribbles(), 701) == 1 && document.shown() == result));
}

TEST_CASE_FIXTURE(Nuclei, "a line on one slice splits two balls at their neck") {
    const Blob large{{24, 24, 18}, {10, 10, 10}, 0, 9}, small{{38, 24, 22}, {8, 8, 8}, 0, 9};
    document.applyFinishing("Set", labelsOf(kSize, {large, small}), 1);
    const std::int64_t voxels = objects()[9].voxels;
    CHECK_FALSE(splitObject(document, {0, 0, 1}, std::array{WorldPoint{60, 2, 20}, WorldPoint{60, 30, 20}}));
    CHECK(splitObject(document, {0, 0, 1},
                      std::array{WorldPoint{32, 14, 20}, WorldPoint{32.4, 24, 20}, WorldPoint{32, 34, 20}}) ==
          10);
    CHECK(objects()[9].voxels + objects()[10].voxels == voxels);
    CHECK(dice(document.shown()[1], labelsOf(kSize, {{small.centre, small.radii, 0, 10}}), 10) > 0.93);
}

TEST_CASE_FIXTURE(Nuclei, "proposed objects leave the finished box alone, and complete what it cuts") {
    const Box finished{{0, 0, 0}, {22, 40, 40}}, whole{kSecond.low, {28, 12, 12}},
        added = cube({50, 2, 2}, 5);
    LabelVolume found = withBox(withBox(LabelVolume(kSize), whole, 1), added, 2);
    found = withBox(withBox(found, cube({2, 30, 30}, 5), 3), kFar.grown({1, 1, 1}), 4);
    CHECK(adoptObjects(document, found, finished) == 1);
    CHECK(document.shown()[1] == withBox(withBox(work().labels[1], whole, 3), added, 701));
}

TEST_CASE("a label's parts, or several labels, turn into objects") {
    Work work = threeLabels(kSize);
    work.labels = withBox(withBox(withBox(LabelVolume(kSize), kFar, 1), kFirst, 1), kSecond, 2);
    Document document(ballImage(Geometry::aligned(kSize)), work);
    document.turnIntoObjects({1}, "Lesion");
    CHECK(objectsOf(document.shown(), document.labelSet()) ==
          Census{{1, {kFirst.count(), kFirst}}, {4, {kFar.count(), kFar}}});
    CHECK(voxelsOf(document.shown()[0], 2) == kSecond.count());
    document.undo();
    document.turnIntoObjects({1, 2, 3}, "Cell");
    CHECK((document.shown() == work.labels && document.labelSet().size() == 1));
}

TEST_CASE("a threshold finds the ball by each method, and keeps to its box or label") {
    using enum ThresholdRule::Method;
    const auto image = ballImage(Geometry::aligned(kSize));
    Document document(image, threeLabels(kSize));
    const auto passing = [&](const ThresholdRule& rule) {
        return thresholded(*image, document.shown(), document.labelSet(), rule);
    };
    const LabelVolume ball = passing({Range, {100, 106}}).mask;
    CHECK(ball.census()[1].box == cube({24, 12, 12}, 17));
    CHECK((passing({Otsu}).mask == ball && passing({ShareOfPeak}).mask == ball));
    CHECK(passing({ShareOfPeak}).range->low == doctest::Approx(0.4 * 106));
    CHECK_FALSE(passing({.inside = 2}).range);

    const Box half{{0, 0, 0}, {32, 40, 40}};
    document.paint(Mask(half), {Ink::Kind::Paint, 1});
    const LabelVolume left = passing({.box = half, .label = 1}).mask;
    CHECK((passing({.inside = 1}).mask == left && left != ball));
    const LabelVolume free = passing({.label = 2}).mask;
    applyThreshold(document, {.label = 2}, free);
    CHECK((only(document.shown()[0], {2}) == renumbered(free, {{1, 2}}) && free != ball));
    CHECK(voxelsOf(document.shown(), 1) == half.count());
    applyThreshold(document, {.inside = 1, .label = 1}, left);
    CHECK(voxelsOf(document.shown(), 1) == voxelsOf(left, 1));
    CHECK(voxelsOf(document.shown(), 1) + voxelsOf(document.shown(), 2) == voxelsOf(ball, 1));
}

}  // namespace
}  // namespace limn::test
