#include <doctest/doctest.h>

#include "tests/support/small_document.h"

namespace limn::test {
namespace {

constexpr Size3 kSize{70, 40, 36};
using Kind = Ink::Kind;

struct Edited {
    void paint(const Box& box, Kind kind, Label label = kNoLabel) {
        document.paint(Mask(box), {kind, label});
    }
    /// As if refinement had spread a label over a box.
    LabelVolume refineTo(const Box& box, Label label, bool coarse = false) {
        const LabelVolume labels = withBox(document.work().labels[0], box, label);
        REQUIRE(document.showResult(document.revision(),
                                    {labels, Uncertainty(withBox(LabelVolume(kSize), box, 9)), coarse}));
        return labels;
    }

    Document document{ballImage(Geometry::aligned(kSize)), threeLabels(kSize)};
};

TEST_CASE_FIXTURE(Edited,
                  "strokes lie in their own layer, and a lagging result cannot be saved or accepted") {
    paint(cube({4, 4, 4}, 2), Kind::Scribble, 1);
    paint(cube({20, 4, 4}, 2), Kind::Background);
    CHECK(document.scribbles().at({4, 4, 4}) == 1);
    CHECK(document.scribbles().at({20, 4, 4}) == kBackgroundStroke);
    CHECK(document.shown().allZero());
    CHECK_FALSE(document.settled());
    CHECK_FALSE(document.accept());

    const LabelVolume result = refineTo(cube({2, 2, 2}, 8), 1);
    CHECK(document.settled()->shown() == result);
    CHECK(document.work().labels.allZero());
    CHECK(document.accept());
    CHECK(document.work().labels == result);
    CHECK(document.scribbles().allZero());
    CHECK(document.uncertainty().volume().allZero());
}

TEST_CASE_FIXTURE(Edited, "undo and redo bring back exactly the result that was there") {
    paint(cube({4, 4, 4}, 2), Kind::Scribble, 1);
    const LabelVolume first = refineTo(cube({2, 2, 2}, 8), 1);
    const std::uint64_t firstRevision = document.revision();
    paint(cube({40, 4, 4}, 2), Kind::Scribble, 1);
    CHECK_FALSE(document.showResult(firstRevision, {first, Uncertainty(kSize)}));
    const LabelVolume second = refineTo(cube({38, 2, 2}, 8), 1);
    document.accept();

    CHECK(document.undoName() == "Accept");
    document.undo();
    CHECK(document.settled()->shown() == second);
    document.undo();
    CHECK(document.settled()->shown() == first);
    CHECK(first.at(document.uncertainty().mostUncertain().value()) == 1);
    document.redo();
    CHECK(document.settled()->shown() == second);
    paint(cube({0, 0, 0}, 1), Kind::Background);
    CHECK_FALSE(document.redoName());
}

TEST_CASE_FIXTURE(Edited, "a gesture is one step, an idle one is none, and a cancelled one leaves no trace") {
    std::vector<Change> changes;
    const auto subscription = document.subscribe([&](const Change& change) { changes.push_back(change); });
    document.beginGesture("Scribble");
    paint(cube({1, 1, 1}, 2), Kind::Scribble, 1);
    paint(cube({40, 1, 1}, 2), Kind::Scribble, 1);
    document.endGesture();
    REQUIRE(changes.size() == 3);
    CHECK(changes[1].scribbles == Box{{32, 0, 0}, {64, 32, 32}});
    CHECK(changes[1].shown.empty());
    CHECK_FALSE(changes[1].editFinished);
    CHECK(changes[2].editFinished);

    const Work before = document.work();
    document.beginGesture("Paint");
    paint(cube({9, 9, 9}, 2), Kind::Paint, 2);
    document.cancelGesture();
    paint(cube({1, 1, 1}, 2), Kind::Scribble, 1);
    paint(cube({9, 9, 9}, 2), Kind::Scribble, 77);
    paint(cube({-9, 0, 0}, 3), Kind::Scribble, 1);
    CHECK(document.work() == before);
    document.undo();
    CHECK(document.scribbles().allZero());
    CHECK_FALSE(document.undoName());
}

TEST_CASE_FIXTURE(Edited, "the result of one stroke shows while the next is being drawn") {
    paint(cube({4, 4, 4}, 2), Kind::Scribble, 1);
    const std::uint64_t revision = document.revision();
    document.beginGesture("Scribble");
    paint(cube({20, 4, 4}, 2), Kind::Scribble, 1);
    const LabelVolume result = withBox(LabelVolume(kSize), cube({2, 2, 2}, 8), 1);
    CHECK(document.showResult(revision, {result, Uncertainty(kSize)}));
    CHECK(document.shown() == result);
    document.endGesture();
    CHECK_FALSE(document.isSettled());
    document.undo();
    CHECK(document.settled()->shown() == result);
}

TEST_CASE_FIXTURE(Edited, "direct edits act on what is on screen") {
    paint(cube({4, 4, 4}, 2), Kind::Scribble, 1);
    SUBCASE("and accept a current result in the same step") {
        const LabelVolume result = refineTo(cube({2, 2, 2}, 8), 1);
        paint(cube({2, 2, 2}, 2), Kind::Erase, 2);
        CHECK_FALSE(document.scribbles().allZero());
        paint(cube({2, 2, 2}, 2), Kind::Erase, 1);
        CHECK(voxelsOf(document.work().labels, 1) == 512 - 8);
        CHECK(document.scribbles().allZero());
        document.undo();
        CHECK(document.settled()->shown() == result);
        CHECK(document.work().labels.allZero());
    }
    SUBCASE("but keep the strokes whose result has not arrived") {
        paint(cube({30, 2, 2}, 3), Kind::Paint, 2);
        CHECK(voxelsOf(document.scribbles(), 1) == 8);
        CHECK(voxelsOf(document.shown(), 2) == 27);
        CHECK(voxelsOf(document.refineRequest().work.labels, 2) == 27);
        CHECK_FALSE(document.isSettled());
    }
}

TEST_CASE_FIXTURE(Edited, "ink can be limited to an intensity range") {
    document.paint(Mask(Box::of(kSize)), {Kind::Paint, 1, IntensityRange{100, 106}});
    forEachVoxel(Box{{0, 20, 18}, {70, 21, 19}}, [&](const Index3& voxel) {
        CHECK(document.shown().at(voxel) == (std::abs(voxel.x - 35) <= 8 ? 1 : 0));
    });
}

TEST_CASE_FIXTURE(Edited, "a locked label stays as it was on screen, whatever is done") {
    paint(cube({4, 4, 4}, 2), Kind::Scribble, 1);
    const Box held = cube({2, 2, 2}, 8);
    refineTo(held, 1);
    setLocked(document, 1, true);
    CHECK(document.refineRequest().work.labelSet.locked() == std::set<Label>{1});

    const Box around = cube({0, 0, 0}, 12);
    paint(around, Kind::Scribble, 2);
    CHECK(voxelsOf(document.scribbles(), 2) == around.count() - held.count());
    paint(around, Kind::Paint, 2);
    paint(around, Kind::Erase);
    paint(cube({20, 20, 20}, 3), Kind::Paint, 1);
    document.applyFinishing("Grow", withBox(LabelVolume(kSize), around, 1));
    document.replaceLabels("Open", LabelVolume(kSize));
    document.setLabelSet("Remove", {});
    CHECK(document.work().labels.census() == Census{{1, {held.count(), held}}});
    CHECK(document.labelSet().size() == 1);
}

TEST_CASE_FIXTURE(Edited, "removing a label takes its voxels and strokes, and undo gives them back") {
    paint(cube({20, 4, 4}, 3), Kind::Paint, 2);
    paint(cube({4, 4, 4}, 2), Kind::Scribble, 2);
    const Work before = document.work();
    LabelSet fewer = document.labelSet();
    fewer.remove(2);
    document.setLabelSet("Remove", fewer);
    CHECK(document.settled()->shown().allZero());
    CHECK(document.scribbles().allZero());
    document.undo();
    CHECK(document.work() == before);
}

TEST_CASE_FIXTURE(Edited, "labels from a file are listed and named, and the strokes stay to repair them") {
    paint(cube({4, 4, 4}, 2), Kind::Scribble, 1);
    LabelSet names;
    names.put({300, "Spleen", {1, 2, 3}});
    document.replaceLabels(
        "Open", withBox(withBox(LabelVolume(kSize), cube({9, 9, 9}, 2), 300), cube({20, 9, 9}, 2), 7), names);
    CHECK(document.labelSet().find(300)->name == "Spleen");
    CHECK(document.labelSet().contains(7));
    CHECK(voxelsOf(document.shown(), 300) == 8);
    CHECK(voxelsOf(document.scribbles(), 1) == 8);
    CHECK_THROWS_AS(document.replaceLabels("Open", LabelVolume({1, 2, 3})), InputError);
    CHECK(document.undoName() == "Open");
}

TEST_CASE_FIXTURE(Edited, "a coarse result stays marked after it is accepted") {
    paint(cube({4, 4, 4}, 2), Kind::Scribble, 1);
    refineTo(cube({2, 2, 2}, 8), 1, true);
    CHECK(document.settled()->coarse());
    document.accept();
    CHECK(document.settled()->coarse());
    document.undo();
    document.undo();
    CHECK_FALSE(document.isCoarse());
}

TEST_CASE_FIXTURE(Edited, "work is unsaved exactly when it differs from what was written") {
    CHECK_FALSE(document.hasUnsavedWork());
    paint(cube({4, 4, 4}, 2), Kind::Paint, 1);
    const std::uint64_t written = document.settled()->edit;
    paint(cube({9, 4, 4}, 2), Kind::Paint, 1);
    document.markSaved(written);
    CHECK(document.hasUnsavedWork());
    document.undo();
    CHECK_FALSE(document.hasUnsavedWork());
    document.undo();
    CHECK(document.hasUnsavedWork());
}

TEST_CASE_FIXTURE(Edited, "settings are kept within their limits") {
    document.setSettings(
        {.smoothness = 99, .edgeSensitivity = NAN, .reach = 0, .region = cube({-5, -5, -5}, 10)});
    CHECK(document.settings() ==
          RefineSettings{.smoothness = 4, .reach = 0.25, .region = cube({0, 0, 0}, 5)});
    document.setSettings({.region = cube({500, 0, 0}, 10)});
    CHECK(document.settings() == RefineSettings{});
}

TEST_CASE_FIXTURE(Edited, "history keeps to its bytes, and gives up results before steps") {
    constexpr int kStrokes = 20;
    constexpr std::int64_t kBrick = sizeof(Brick);
    document.setHistoryBudget(50 * kBrick);
    for (int i = 0; i < kStrokes; ++i) {
        paint(cube({i, 0, 0}, 1), Kind::Scribble, 1);
        refineTo({{0, 0, 0}, {70, 40, 1 + i}}, 1);
        CHECK(document.historyBytes() <= 50 * kBrick);
    }
    document.undo();
    CHECK(document.isSettled());
    for (int i = 1; i < kStrokes - 1; ++i) document.undo();
    CHECK(voxelsOf(document.scribbles(), 1) == 1);
    CHECK_FALSE(document.isSettled());

    while (document.redoName()) document.redo();
    document.setHistoryBudget(0);
    document.undo();
    CHECK(voxelsOf(document.scribbles(), 1) == kStrokes - 1);
    CHECK_FALSE(document.undoName());
}

TEST_CASE("uncertainty leads to a thick patch before a long, strong rim") {
    const Box rim{{0, 0, 5}, {40, 40, 6}}, patch = cube({30, 9, 28}, 6);
    const Uncertainty uncertainty(withBox(withBox(LabelVolume(kSize), rim, 255), patch, 150));
    CHECK(patch.grown({-1, -1, -1}).contains(uncertainty.mostUncertain().value()));
    CHECK(rim.contains(uncertainty.mostUncertain(1).value()));
    CHECK(uncertainty.mostUncertain(2) != uncertainty.mostUncertain(1));
    CHECK_FALSE(Uncertainty(kSize).mostUncertain());
}

}  // namespace
}  // namespace limn::test
