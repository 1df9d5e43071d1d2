#include <doctest/doctest.h>

#include <random>

#include "core/edit/brush.h"
#include "core/edit/finishing.h"
#include "core/edit/lasso.h"
#include "core/sample/sample_study.h"
#include "tests/support/small_document.h"

namespace limn::test {
namespace {

constexpr Size3 kSize{48, 44, 40};

/// Plain, flipped and permuted with thick slices, oblique, sheared, and in nanometres.
std::vector<Geometry> awkwardGrids() {
    return {Geometry::aligned(kSize),
            {kSize, {90, -7, 31}, {{{0, -0.7, 0}, {0, 0, 0.7}, {-5, 0, 0}}}},
            {kSize, {3, 4, 5}, {{{0.8, 0.6, 0}, {-0.48, 0.64, 0.6}, {0.72, -0.96, 1.6}}}},
            {kSize, {0, 0, 0}, {{{1, 0, 0}, {0, 1, 0}, {0, 1.5, 3}}}},
            Geometry::aligned(kSize, {4e-6, 4e-6, 4e-5})};
}

WorldVector normalOf(const Geometry& geometry, int axis) {
    return geometry.steps()[(axis + 1) % 3].cross(geometry.steps()[(axis + 2) % 3]);
}

LabelVolume covered(const Geometry& geometry, const Mask& mask) {
    return inked(LabelVolume(geometry.size()), mask, {Ink::Kind::Paint, 1},
                 Image(geometry, ScalarType::UInt8), {});
}

template <typename Inside>
LabelVolume labelsWhere(const Inside& inside) {
    std::vector<Label> voxels;
    forEachVoxel(Box::of(kSize), [&](const Index3& voxel) { voxels.push_back(inside(voxel)); });
    return {kSize, voxels};
}

FinishingTarget targetOf(const LabelVolume& labels, const Spacing& spacing = {1, 1, 1}) {
    return {labels, Geometry::aligned(kSize, spacing), 1};
}

LabelVolume boxes(std::initializer_list<std::pair<Box, Label>> parts) {
    LabelVolume labels(kSize);
    for (const auto& [box, label] : parts) labels = withBox(labels, box, label);
    return labels;
}

TEST_CASE("a disc and a sphere are round in millimetres, in every plane of every grid") {
    const Index3 middle{24, 22, 20};
    for (const Geometry& geometry : awkwardGrids()) {
        const double radius = 7.3 * BrushSizes(geometry).smallest;
        const WorldPoint at = geometry.centreOf(middle);
        const auto near = [&](const Index3& voxel) {
            return (geometry.centreOf(voxel) - at).length() <= radius;
        };
        for (int axis = 0; axis < 3; ++axis) {
            const auto dab = [&](Brush::Shape shape) {
                return covered(geometry,
                               sweep(geometry, {2 * radius, shape}, normalOf(geometry, axis), at, at));
            };
            CHECK(dab(Brush::Shape::Sphere) == labelsWhere(near));
            CHECK(dab(Brush::Shape::Disc) == labelsWhere([&](const Index3& voxel) {
                      return voxel[axis] == middle[axis] && near(voxel);
                  }));
        }
    }
}

TEST_CASE("a fast stroke of the smallest brush has no gaps, and stays in its slice") {
    for (const Geometry& geometry : awkwardGrids()) {
        Document document(ballImage(geometry), threeLabels(kSize));
        {
            Stroke stroke(document, {Ink::Kind::Scribble, 1}, {0}, normalOf(geometry, 2));
            stroke.moveTo(geometry.toWorld({-4e5, -2e5, 7.4}));
            stroke.moveTo(geometry.toWorld({4e5, 2e5, 7.4}));
        }
        CHECK(document.scribbles().census()[1].box == Box{{0, 0, 7}, {48, 25, 8}});
        CHECK(keepLargestIsland({document.scribbles()[0], geometry, 1}) == document.scribbles()[0]);
        document.undo();
        CHECK(document.scribbles().allZero());
    }
}

TEST_CASE("a stroke that changes slice starts afresh, and nonsense paints nothing") {
    Document document(ballImage(Geometry::aligned(kSize)), threeLabels(kSize));
    Stroke stroke(document, {Ink::Kind::Scribble, 1}, {1}, {0, 0, 1});
    stroke.moveTo({3, 3, 3});
    stroke.moveTo({30, 3, 4});
    stroke.moveTo({NAN, 3, 4});
    stroke.moveTo({1e300, 3, 1e300});
    CHECK(voxelsOf(document.scribbles(), 1) == 2);
    document.undo();
    stroke.moveTo({3, 3, 3});
    CHECK(document.scribbles().allZero());
}

TEST_CASE("a disc in a plane that cuts the grid aslant covers every voxel seen inside it") {
    const Geometry geometry = Geometry::aligned(kSize, {1, 1, 2});
    const WorldVector normal = WorldVector{1, 2, 3}.normalised(),
                      right = normal.cross({0, 0, 1}).normalised();
    const WorldPoint at{24, 22, 40};
    const LabelVolume disc = covered(geometry, sweep(geometry, {20}, normal, at, at));
    for (int step = 0; step < 500; ++step) {
        const double angle = step, radius = 8.5 * step / 500;
        CHECK(disc.at(*geometry.voxelAt(at + right * (radius * std::cos(angle)) +
                                        normal.cross(right) * (radius * std::sin(angle)))) == 1);
    }
    CHECK(voxelsOf(disc, 1) < 420);
}

TEST_CASE("brush sizes follow the spacing") {
    const BrushSizes ct(Geometry::aligned({512, 512, 100}, {0.8, 0.8, 5}));
    CHECK(ct.usual == doctest::Approx(4.8));
    CHECK(ct.stepped(ct.usual, -99) == ct.smallest);
    CHECK(ct.stepped(ct.usual, 1) == doctest::Approx(6));
    CHECK(BrushSizes(Geometry::aligned({512, 512, 1}, {4e-6, 4e-6, 1})).largest < 1e-3);
}

TEST_CASE("a lasso fills a concave outline, even one drawn twice round") {
    for (const Geometry& geometry : awkwardGrids()) {
        std::vector<WorldPoint> outline;
        for (int round = 0; round < 2; ++round) {
            for (const auto& [x, z] :
                 {std::pair{-9.5, 1.5}, {20.5, 1.5}, {20.5, 5.5}, {4.5, 5.5}, {4.5, 30.5}, {-9.5, 30.5}}) {
                outline.push_back(geometry.toWorld({x, 9, z}));
            }
            CHECK(covered(geometry, lasso(geometry, normalOf(geometry, 1), outline)) ==
                  boxes({{{{0, 9, 2}, {21, 10, 6}}, 1}, {{{0, 9, 2}, {5, 10, 31}}, 1}}));
        }
        CHECK(lasso(geometry, normalOf(geometry, 1), std::span(outline).first(2)).runs().empty());
    }
}

TEST_CASE("islands are kept or dropped by size, and other labels stay") {
    const std::pair large{cube({28, 28, 28}, 6), Label{1}}, corner{cube({34, 34, 34}, 1), Label{1}};
    const std::pair middling{cube({2, 2, 2}, 3), Label{1}}, other{cube({10, 10, 10}, 1), Label{2}};
    const FinishingTarget target =
        targetOf(boxes({large, corner, middling, other, {cube({20, 2, 2}, 2), 1}}));
    CHECK(keepLargestIsland(target) == boxes({large, corner, other}));
    CHECK(dropSmallIslands(target, 27) == boxes({large, corner, middling, other}));
}

TEST_CASE("enclosed holes are filled, open ones and other labels are not") {
    const std::pair block{cube({20, 20, 20}, 16), Label{1}}, inner{cube({30, 30, 30}, 2), Label{2}};
    const std::pair shaft{Box{{22, 22, 20}, {24, 24, 30}}, kNoLabel};
    CHECK(fillHoles(targetOf(boxes({block, {cube({28, 28, 28}, 6), 0}, inner, shaft}))) ==
          boxes({block, inner, shaft}));
    const std::pair square{Box{{5, 5, 9}, {15, 15, 10}}, Label{1}};
    CHECK(fillHoles(targetOf(boxes({square, {{{6, 6, 9}, {14, 14, 10}}, 0}}))) == boxes({square}));
}

TEST_CASE("growing matches a search of all pairs of voxels, on thick slices and in nanometres") {
    std::mt19937_64 random(1);
    std::vector<Index3> markers(12);
    LabelVolume labels = boxes({{cube({20, 20, 20}, 9), 2}});
    for (Index3& marker : markers) {
        marker = kSize.indexAt(static_cast<std::int64_t>(random() % kSize.count()));
        labels = withBox(labels, Box::ofVoxel(marker), 1);
    }
    for (const double unit : {1.0, 1e-6}) {
        const FinishingTarget target = targetOf(labels, {0.7 * unit, 0.9 * unit, 3 * unit});
        const Geometry& geometry = target.geometry;
        CHECK(grow(target, 6 * unit) == labelsWhere([&](const Index3& voxel) -> Label {
                  if (labels.at(voxel) != kNoLabel) return labels.at(voxel);
                  return std::ranges::any_of(markers, [&](const Index3& marker) {
                      WorldVector way = geometry.centreOf(marker) - geometry.centreOf(voxel);
                      for (const int axis : {0, 1, 2})
                          way[axis] = std::max(
                              0.0, std::abs(way[axis]) - (geometry.spacing()[axis] - 0.7 * unit) / 2);
                      return way.length() <= 6.0001 * unit;
                  });
              }));
    }
}

TEST_CASE("a margin across thick slices reaches the slice that it comes nearest to") {
    const FinishingTarget target = targetOf(boxes({{cube({15, 15, 15}, 8), 1}}), {1, 1, 5});
    for (const auto& [millimetres, slices] :
         {std::pair(2, 0), std::pair(4, 1), std::pair(7, 1), std::pair(9, 2)})
        CHECK(grow(target, millimetres).census()[1].box ==
              cube({15, 15, 15}, 8).grown({millimetres, millimetres, slices}));
}

TEST_CASE("labels are united, intersected and subtracted") {
    const Box own{{0, 0, 0}, {20, 9, 9}}, other{{15, 0, 0}, {40, 9, 9}}, third{{30, 0, 0}, {35, 9, 9}};
    const FinishingTarget target = targetOf(boxes({{own, 1}, {third, 3}}));
    const LabelVolume partner = boxes({{other, 2}});
    CHECK(combine(target, Combination::Union, partner) == boxes({{own.united(other), 1}, {third, 3}}));
    CHECK(combine(target, Combination::Intersection, partner) ==
          boxes({{own.intersected(other), 1}, {third, 3}}));
    CHECK(combine(target, Combination::Difference, partner) == boxes({{own, 1}, {other, 0}, {third, 3}}));
    CHECK(combine(target, Combination::Union, boxes({{third, 3}})) == boxes({{own, 1}, {third, 1}}));
}

TEST_CASE("shrinking is in millimetres, and leaves the study's edge alone") {
    CHECK(shrink(targetOf(boxes({{cube({0, 10, 10}, 20), 1}}), {1, 0.5, 3}), 2) ==
          boxes({{{{0, 14, 11}, {18, 26, 29}}, 1}}));
    const LabelVolume all = boxes({{Box::of(kSize), 1}});
    CHECK(shrink(targetOf(all), 5) == all);
}

TEST_CASE("smoothing removes a spike and a pit, and keeps the volume") {
    const LabelVolume ball = labelsWhere(
        [](const Index3& voxel) { return std::hypot(voxel.x - 24, voxel.y - 22, voxel.z - 20) <= 10; });
    const LabelVolume rough =
        withBox(withBox(ball, {{34, 22, 20}, {40, 23, 21}}, 1), {{14, 22, 20}, {20, 23, 21}}, 0);
    const LabelVolume smoothed = smooth(targetOf(rough), 2);
    CHECK(smoothed.at({37, 22, 20}) == 0);
    CHECK(smoothed.at({17, 22, 20}) == 1);
    CHECK(static_cast<double>(voxelsOf(smoothed, 1)) == doctest::Approx(voxelsOf(rough, 1)).epsilon(0.01));
}

TEST_CASE("filling between slices follows a slanting cone along any axis") {
    for (int axis = 0; axis < 3; ++axis) {
        const auto inCone = [&](const Index3& voxel) {
            const auto height = static_cast<double>(voxel[axis]);
            const double across = static_cast<double>(voxel[(axis + 1) % 3]) - 4 - 0.8 * height;
            return height >= 4 && height <= 28 &&
                   std::hypot(across, voxel[(axis + 2) % 3] - 20) <= 3 + height / 6;
        };
        const LabelVolume filled = fillBetweenSlices(targetOf(
            labelsWhere([&](const Index3& voxel) { return inCone(voxel) && voxel[axis] % 12 == 4; })));
        const auto both = voxelsOf(
            labelsWhere([&](const Index3& voxel) { return inCone(voxel) && filled.at(voxel) == 1; }), 1);
        CHECK(200 * both / (voxelsOf(filled, 1) + voxelsOf(labelsWhere(inCone), 1)) >= 92);
    }
}

TEST_CASE("merging moves every voxel") {
    CHECK(merge(targetOf(boxes({{cube({30, 30, 30}, 5), 1}, {cube({0, 0, 0}, 2), 3}})), 2) ==
          boxes({{cube({30, 30, 30}, 5), 2}, {cube({0, 0, 0}, 2), 3}}));
}

TEST_CASE("every finishing tool can be cancelled, and takes a label with no voxels") {
    using Tool = std::function<LabelVolume(const FinishingTarget&, const Progress&)>;
    const auto given = [](auto tool) -> Tool {
        return [=](const FinishingTarget& target, const Progress& progress) {
            return tool(target, 2, progress);
        };
    };
    std::stop_source stop;
    stop.request_stop();
    for (const Tool& tool :
         std::vector<Tool>{keepLargestIsland, fillHoles, fillBetweenSlices, given(dropSmallIslands),
                           given(grow), given(shrink), given(smooth), given(merge)}) {
        CHECK_THROWS_AS(tool(targetOf(boxes({{cube({1, 1, 1}, 4), 1}})), {stop.get_token()}), Cancelled);
        CHECK(tool(targetOf(LabelVolume(kSize)), {}).allZero());
    }
}

TEST_CASE("the sample study has organs of lifelike size and value, on their own sides") {
    const SampleStudy sample = makeSampleStudy();
    const Geometry& geometry = sample.image->geometry();
    const auto millilitres = [&](Label organ) {
        return static_cast<double>(voxelsOf(sample.truth, organ)) * geometry.voxelVolume() / 1000;
    };
    CHECK(millilitres(SampleStudy::kLiver) == doctest::Approx(1500).epsilon(0.25));
    CHECK(millilitres(SampleStudy::kKidneys) == doctest::Approx(330).epsilon(0.25));
    const Index3 right = *geometry.voxelAt({-90, -40, 20}), left = *geometry.voxelAt({112, 25, 25});
    CHECK(sample.truth.at(right) == SampleStudy::kLiver);
    CHECK(sample.truth.at(left) == SampleStudy::kSpleen);
    CHECK(std::abs(sample.image->valueAt(right) - 108) < 40);
    CHECK(sample.image->valueAt({0, 0, 0}) < -950);
}

}  // namespace
}  // namespace limn::test
