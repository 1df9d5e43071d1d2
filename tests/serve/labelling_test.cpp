#include "core/engine/labelling.h"

#include <doctest/doctest.h>

#include "core/engine/memory_hold.h"
#include "core/engine/proportions.h"
#include "tests/support/phantom.h"

namespace limn::test {
namespace {

/// The strokes that a prompt leaves on a grid of thick slices.
LabelVolume strokesOf(const Prompt::Shape& shape, Ink::Kind kind = Ink::Kind::Scribble) {
    Compute compute;
    Labelling::Start start{imageOf(Geometry::aligned({40, 36, 16}, {1, 1, 3}), {{{20, 18, 8}, {8, 8, 3}}})};
    start.work.labelSet.ensure(1);
    Labelling labelling(compute, std::move(start));
    labelling.add({shape, {kind, kind == Ink::Kind::Scribble ? 1U : kNoLabel}});
    return labelling.document().scribbles()[0];
}

/// Waves in all directions, sampled on a grid whose spacing is then forgotten.
Image tissueOn(const Geometry& grid) {
    std::vector<float> values;
    forEachVoxel(grid.box(), [&](const Index3& voxel) {
        const WorldVector at = grid.centreOf(voxel) - WorldPoint{};
        double sum = 0;
        for (int wave = 0; wave < 80; ++wave) {
            const WorldVector way{noiseAt({wave, 1, 0}), noiseAt({wave, 2, 0}), noiseAt({wave, 3, 0})};
            sum += std::sin(0.35 * at.dot(way.normalised()) + wave);
        }
        values.push_back(static_cast<float>(sum));
    });
    return Image::copyOf<float>(Geometry::aligned(grid.size()), values);
}

}  // namespace

TEST_CASE("a viewer's box or lasso leaves the strokes of the window's loop") {
    const Box box{{10, 8, 8}, {31, 29, 9}};
    const Prompt::Loop loop{{{9.6, 7.6, 24}, {30.4, 7.6, 24}, {30.4, 28.4, 24}, {9.6, 28.4, 24}}, {0, 0, 1}};
    Mask rim;
    forEachVoxel(box, [&](const Index3& at) {
        if (!box.grown({-1, -1, 0}).contains(at)) rim.add(at);
    });
    for (const Ink::Kind kind : {Ink::Kind::Scribble, Ink::Kind::Background}) {
        const LabelVolume expected = strokesOf(loop, kind);
        CHECK(expected.extentOf(kBackgroundStroke).voxels == (kind == Ink::Kind::Scribble ? 88 : 21 * 21));
        CHECK(strokesOf(Prompt::Area{Mask(box)}, kind) == expected);
        CHECK(strokesOf(Prompt::Area{rim}, kind) == expected);
    }
}

TEST_CASE("a box in 3D is fenced on every side") {
    const Box box{{10, 8, 4}, {31, 29, 13}};
    const LabelVolume strokes = strokesOf(Prompt::Area{Mask(box)});
    CHECK(strokes.extentOf(kBackgroundStroke).box == box.grown({1, 1, 1}));
    CHECK(box.encloses(strokes.extentOf(1).box));
    CHECK(strokes.extentOf(1).box.size().z == 1);
    CHECK(strokesOf(Prompt::Area{Mask({{50, 0, 0}, {60, 9, 1}})}).allZero());
}

TEST_CASE("a box round a curved structure marks it, and not what it curves round") {
    // A bright crescent about a dark hollow, which fills the middle of the box and goes on beyond it.
    const std::vector<Blob> blobs{{{32, 32, 2}, {24, 24, 9}}, {{47, 32, 2}, {21, 14, 99}, 0, kNoLabel}};
    Compute compute;
    Labelling::Start start{imageOf(Geometry::aligned({72, 64, 5}), blobs)};
    start.work.labelSet.ensure(1);
    const std::optional<Index3> dot =
        Labelling(compute, start)
            .add({Prompt::Area{Mask({{8, 8, 2}, {52, 57, 3}})}, {Ink::Kind::Scribble, 1}});
    CHECK(labelsOf(start.image->size(), blobs).at(dot.value()) == 1);
}

TEST_CASE("the thickness of a single slice does not change its labels") {
    const Blob disc{{40, 30, 0}, {16, 12, 1}};
    Compute compute;
    const auto clicked = [&](double thickness) {
        Labelling::Start start{imageOf(Geometry::aligned({72, 64, 1}, {1, 1, thickness}), {disc}, 60)};
        start.work.labelSet.ensure(1);
        Labelling labelling(compute, std::move(start));
        labelling.add({Prompt::Point{{40, 30, 0}, {0, 0, 1}}, {Ink::Kind::Scribble, 1}});
        return labelling.result().live.labels[0];
    };
    const LabelVolume thin = clicked(0.25);
    CHECK(thin == clicked(4));
    CHECK(dice(thin, labelsOf(thin.size(), {disc}), 1) > 0.9);
}

TEST_CASE("thick slices are told from the image, along any axis, and cubes stay cubes") {
    for (int axis = 0; axis < 3; ++axis) {
        Size3 size{48, 48, 48};
        Spacing spacing{1, 1, 1};
        size[axis] = 12;
        CHECK(estimateProportions(tissueOn(Geometry::aligned(size))) == spacing);
        spacing[axis] = 4;
        const Spacing found = estimateProportions(tissueOn(Geometry::aligned(size, spacing)));
        for (int each = 0; each < 3; ++each)
            CHECK(found[each] == doctest::Approx(spacing[each]).epsilon(0.25));
    }
    // The same values, in a shape that thick slices do not explain.
    CHECK(estimateProportions(tissueOn(Geometry::aligned({24, 24, 22}, {1, 1, 4}))) == Spacing{1, 1, 1});
    for (const Size3& size : {Size3{1, 1, 1}, Size3{30, 30, 1}, Size3{2, 2, 2}})
        CHECK(estimateProportions(*imageOf(Geometry::aligned(size), {})) == Spacing{1, 1, 1});
}

TEST_CASE("what is held between jobs comes out of their budget, and a quarter stays theirs") {
    Compute compute(nullptr, {.ramBudget = MemoryLimit::bytes(100 * kMiB)});
    const auto budgetOfJobs = [&] {
        std::int64_t budget = 0;
        compute.run([&](Workspace& workspace) { budget = workspace.budget(); });
        return budget / kMiB;
    };
    MemoryHold hold(compute, 40 * kMiB);
    CHECK(budgetOfJobs() == 60);
    CHECK_THROWS_AS(MemoryHold(compute, 36 * kMiB), NoRoomError);
    hold.resize(75 * kMiB);
    CHECK(budgetOfJobs() == 25);
    hold.resize(0);
    CHECK(budgetOfJobs() == 100);
}

}  // namespace limn::test
