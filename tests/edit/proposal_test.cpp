#include <doctest/doctest.h>

#include "tests/support/small_document.h"

namespace limn::test {
namespace {

constexpr Size3 kSize{36, 20, 12};
constexpr Box kFirst = cube({2, 3, 4}, 4), kSecond = cube({12, 3, 4}, 4), kThird = cube({22, 3, 4}, 4);

Proposal proposalOf(const Box& one, const Box& two) {
    return Proposal::of(withBox(withBox(LabelVolume(kSize), one, 1), two, 2));
}

struct WithProposal {
    WithProposal() { document.adoptProposal(proposalOf(kFirst, kSecond)); }

    bool isProposed(Label id) const { return document.work().proposed.contains(id); }
    Box boxOf(Label id) const { return document.work().labels.census()[id].box; }

    Document document{ballImage(Geometry::aligned(kSize)), threeLabels(kSize)};
};

TEST_CASE_FIXTURE(WithProposal, "a newer proposal replaces the older, and leaves what is the user's") {
    document.paint(Mask(Box::ofVoxel({30, 15, 5})), {Ink::Kind::Scribble, 2});
    const LabelLayers strokes = document.scribbles();
    SUBCASE("painted") {
        document.paint(Mask(Box::ofVoxel(kFirst.low)), {Ink::Kind::Erase});
    }
    SUBCASE("locked") {
        setLocked(document, 1, true);
    }
    CHECK((!isProposed(1) && isProposed(2)));
    const Work before = document.work();
    document.adoptProposal(proposalOf(cube({2, 12, 4}, 4), kThird));
    CHECK((boxOf(1) == kFirst && boxOf(2) == kThird && document.scribbles() == strokes));
    document.undo();
    CHECK(document.work() == before);
}

TEST_CASE_FIXTURE(WithProposal, "starting a label afresh keeps the others, and their strokes") {
    document.paint(Mask(Box::ofVoxel({30, 15, 5})), {Ink::Kind::Scribble, 1});
    document.paint(Mask(Box::ofVoxel({30, 10, 5})), {Ink::Kind::Scribble, 2});
    for (const Box& box : {kFirst, kSecond})
        document.paint(Mask(Box::ofVoxel(box.low)), {Ink::Kind::Background});
    const Work before = document.work();
    document.startAfresh(1);
    CHECK((boxOf(1).empty() && boxOf(2) == kSecond && !isProposed(1) && isProposed(2)));
    Census strokes = document.scribbles().census();
    CHECK((strokes[1].voxels == 0 && strokes[2].voxels == 1 &&
           strokes[kBackgroundStroke].box == Box::ofVoxel(kSecond.low)));
    document.undo();
    CHECK(document.work() == before);
    setLocked(document, 2, true);
    CHECK_THROWS_AS(document.startAfresh(2), InputError);
}

TEST_CASE_FIXTURE(WithProposal, "a swap outlasts the label and the stroke that caused it") {
    document.paint(Mask(Box::ofVoxel(kSecond.low)), {Ink::Kind::Scribble, 1});
    LiveResult swapped{proposalOf(kSecond, kFirst).labels, Uncertainty(kSize)};
    REQUIRE(document.showResult(document.revision(), swapped));
    CHECK(movedLabels(document.work(), document.shown()) == std::set<Label>{1, 2});
    SUBCASE("started afresh") {
        document.startAfresh(1);
    }
    SUBCASE("removed") {
        LabelSet fewer = document.labelSet();
        fewer.remove(1);
        document.setLabelSet("Remove", fewer);
    }
    SUBCASE("fenced by a region") {
        document.setSettings({.region = kSecond});
    }
    CHECK((boxOf(2) == kFirst && isProposed(2)));
}

TEST_CASE("doubtful labels are named from the worst on") {
    LabelSet names;
    names.put({.id = 1, .name = "liver"});
    names.put({.id = 2, .name = "spleen"});
    CHECK(doubtfulNames({{1, {.doubt = 0.1}}, {2, {}}}, names) == "");
    CHECK(doubtfulNames({{1, {.doubt = 0.5}}, {2, {.doubt = 0.9}}}, names) == "spleen and liver");
}

}  // namespace
}  // namespace limn::test
