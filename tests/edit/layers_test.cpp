#include <doctest/doctest.h>

#include "core/edit/case_refiner.h"
#include "core/edit/takeover.h"
#include "core/volume/overlap.h"
#include "tests/support/small_document.h"
#include "tests/support/tiny_network.h"

namespace limn::test {
namespace {

constexpr Size3 kSize{40, 36, 14};
constexpr Index3 kMiddle{20, 18, 7}, kAside{8, 26, 7};
constexpr Box kOrgan{{26, 2, 2}, {38, 12, 12}}, kLesion{{30, 4, 4}, {34, 7, 6}};
using Kind = Ink::Kind;

LabelVolume boxOf(const Box& box, Label label) {
    return withBox(LabelVolume(kSize), box, label);
}

TEST_CASE("labels that overlap get layers of their own, up to the limit") {
    LayerPacker packer(kSize);
    packer.add(boxOf(kOrgan, 1));
    packer.add(withBox(boxOf(kLesion, 2), cube({0, 0, 0}, 2), 3));
    CHECK(packer.layers().layerOfEach() == std::map<Label, int>{{1, 0}, {2, 1}, {3, 0}});
    CHECK(voxelsOf(packer.layers(), 1) == kOrgan.count());

    for (Label id = 4; packer.layers().count() < kMaxLayers; ++id) packer.add(boxOf(kLesion, id));
    CHECK_THROWS_WITH_AS(packer.add(boxOf(kLesion, 999)), doctest::Contains("more than 64 layers"),
                         InputError);
}

TEST_CASE("flattening gives each voxel to its smallest label, in whatever layers they lie") {
    const Box margin{{29, 3, 3}, {35, 8, 14}};
    std::array volumes{boxOf(kLesion, 1), boxOf(margin, 2), boxOf(kOrgan, 3)};
    for (std::size_t turn = 0; turn < volumes.size(); ++turn) {
        std::ranges::rotate(volumes, volumes.begin() + 1);
        LayerPacker packer(kSize);
        for (const LabelVolume& volume : volumes) packer.add(volume);
        const Flattened flat(packer.layers());
        CHECK(flat.labels == withBox(withBox(boxOf(kOrgan, 3), margin, 2), kLesion, 1));
        CHECK(flat.explanation({}) ==
              "Labels overlap in 270 voxels. Each goes to the smallest of its labels: Label 1, then Label 2, "
              "then Label 3.");
    }
}

struct Layered {
    void paint(const Box& box, Kind kind, Label label) { document.paint(Mask(box), {kind, label}); }
    void scribble(const Index3& ball, Label label) {
        paint({ball - Index3{2, 1, 0}, ball + Index3{2, 1, 1}}, Kind::Scribble, label);
    }
    void refine() {
        REQUIRE(document.showResult(document.revision(), refiner.refine(document.refineRequest()).live));
    }
    /// What a study of that image alone gives for one scribble.
    LabelVolume alone(const Index3& ball, Label label) {
        const LabelVolume strokes = boxOf({ball - Index3{2, 1, 0}, ball + Index3{2, 1, 1}}, label);
        return Refiner(compute, tinyNetwork())
            .refine({ballImage(grid, ball), strokes, LabelVolume(kSize)})
            .labels;
    }

    Geometry grid = Geometry::aligned(kSize);
    Document document{ballImage(grid), threeLabels(kSize)};
    Compute compute;
    CaseRefiner refiner{compute, tinyNetwork()};
};

TEST_CASE_FIXTURE(Layered, "a lesion in another layer leaves its organ whole") {
    paint(kOrgan, Kind::Paint, 1);
    const LabelVolume before = document.shown()[0];
    SUBCASE("if it is there from the start") {
        document.moveToLayer(2, 1);
        paint(kLesion, Kind::Paint, 2);
    }
    SUBCASE("if it moves there after taking voxels") {
        paint(kLesion, Kind::Paint, 2);
        const Takeover taken = takeoverBy(2, before, document.shown()[0], {}).value_or(Takeover{});
        CHECK((taken.from == 1 && taken.voxels == kLesion.count()));
        document.moveToLayer(2, document.roomFor(2), before);
    }
    CHECK(document.shown()[0] == before);
    CHECK(document.shown()[1] == boxOf(kLesion, 2));

    const Work work = document.work();
    CHECK_THROWS_WITH_AS(document.moveToLayer(2, 0), doctest::Contains("Label 2 overlaps Label 1"),
                         InputError);
    CHECK_THROWS_WITH_AS(document.moveToLayer(2, kMaxLayers), doctest::Contains("at most 64"), InputError);
    CHECK(document.work() == work);
    paint(kOrgan, Kind::Erase, 1);
    CHECK(document.shown().census() == Census{{2, {kLesion.count(), kLesion}}});
}

TEST_CASE_FIXTURE(Layered, "each layer is refined by itself, and a background stroke holds for its own") {
    document.moveToLayer(2, 1);
    scribble(kMiddle, 1);
    scribble(kMiddle, 2);
    refine();
    CHECK(document.shown()[0] == alone(kMiddle, 1));
    CHECK(document.shown()[1] == alone(kMiddle, 2));

    const Index3 part = kMiddle + Index3{0, 3, 0};
    REQUIRE(document.shown()[1].at(part) == 2);
    document.paint(Mask(Box::ofVoxel(part)), {.kind = Kind::Background, .layer = 1});
    refine();
    CHECK(document.shown()[0] == alone(kMiddle, 1));
    CHECK(document.shown()[1].at(part) == kNoLabel);
}

TEST_CASE_FIXTURE(Layered, "each label is found in its own image") {
    scribble(kMiddle, 1);
    scribble(kAside, 2);
    refine();
    const LabelLayers onFirst = document.shown();
    document.addImages({furtherImage("PET", grid, kAside)});
    CHECK(document.isSettled());

    document.setEvidence(2, "PET");
    CHECK_FALSE(document.isSettled());
    refine();
    CHECK(document.shown() != onFirst);
    for (const auto& [ball, label] : {std::pair<Index3, Label>(kMiddle, 1), {kAside, 2}}) {
        CHECK(voxelsOf(document.shown(), label) ==
              doctest::Approx(voxelsOf(alone(ball, label), label)).epsilon(0.05));
    }
    const LabelLayers onBoth = document.shown();

    document.removeImage("PET");
    refine();
    CHECK(document.shown() == onFirst);
    document.undo();
    CHECK(document.settled()->shown() == onBoth);
}

TEST_CASE_FIXTURE(Layered, "an image that does not fit is refused, and nothing changes") {
    for (std::size_t number = 2; number <= kMaxImages; ++number)
        document.addImages({furtherImage(std::to_string(number), grid, kAside)});
    const Work work = document.work();
    CHECK_THROWS_WITH_AS(document.addImages({furtherImage("more", grid, kAside)}),
                         doctest::Contains("at most 16"), InputError);
    CHECK_THROWS_WITH_AS(document.addImages({furtherImage("2", grid, kAside)}), doctest::Contains("called 2"),
                         InputError);
    CHECK(document.work() == work);
}

}  // namespace
}  // namespace limn::test
