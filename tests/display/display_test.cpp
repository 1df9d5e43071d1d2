#include <doctest/doctest.h>

#include <random>
#include <set>

#include <numeric>
#include "core/display/label_centre.h"
#include "core/display/region_drag.h"
#include "core/display/slice_picture.h"
#include "core/display/units.h"
#include "core/display/view_plane.h"

namespace limn {
namespace {

std::vector<Geometry> allAxisOrders() {
    std::vector<Geometry> grids;
    std::array order{0, 1, 2};
    do {
        for (int flips = 0; flips < 8; ++flips) {
            Geometry::Steps steps;
            for (int axis = 0; axis < 3; ++axis)
                steps[axis][order[axis]] = (axis + 1) * ((flips >> axis & 1) != 0 ? -1 : 1);
            grids.emplace_back(Size3{5, 6, 7}, WorldPoint{3, -4, 9}, steps);
        }
    } while (std::ranges::next_permutation(order).found);
    return grids;
}

LabelVolume randomBlocks(const Size3& size) {
    std::mt19937 random(1);
    LabelVolume labels(size);
    for (int block = 0; block < 40; ++block) {
        const Index3 low = size.indexAt(static_cast<std::int64_t>(random()) % size.count());
        const Box box = Box{low, low + Index3{9, 14, 11}}.intersected(labels.box());
        labels.write(box, std::vector<Label>(box.count(), static_cast<Label>(block % 4)));
    }
    return labels;
}

TEST_CASE("views are radiological in all 48 axis orders") {
    const std::array<std::string, 3> rightAndDown{"LP", "LI", "PI"};
    const std::array<std::string, 3> forward{"S", "A", "R"};
    for (const Geometry& geometry : allAxisOrders()) {
        for (int view = 0; view < 3; ++view) {
            const ViewPlane plane(geometry, kOrientations[view]);
            CHECK(directionLetters(plane.right()) + directionLetters(plane.down()) == rightAndDown[view]);
            CHECK(directionLetters(geometry.steps()[plane.axis()] * plane.forward()) == forward[view]);
            CHECK(plane.tiltDegrees() == doctest::Approx(0));
        }
    }
}

TEST_CASE("views of turned and sheared grids keep distances, lie on one slice, and are not mirrored") {
    std::mt19937 random(2);
    std::normal_distribution<double> normal;
    for (int trial = 0; trial < 200; ++trial) {
        Geometry::Steps steps;
        for (WorldVector& step : steps) step = {normal(random), normal(random), normal(random)};
        const Geometry geometry({9, 9, 9}, {1, 2, 3}, steps);
        const Geometry upright = Geometry::aligned({1, 1, 1});
        std::set<int> axes;
        for (const Orientation orientation : kOrientations) {
            const ViewPlane plane(geometry, orientation), ideal(upright, orientation);
            axes.insert(plane.axis());
            const WorldPoint a = plane.unproject({1, 2}, 4), b = plane.unproject({4, 6}, 4);
            CHECK((a - b).length() == doctest::Approx(5));
            CHECK(geometry.toGrid(b)[plane.axis()] == doctest::Approx(4));
            CHECK(plane.project(b).y == doctest::Approx(6));
            CHECK(plane.right().cross(plane.down()).dot(ideal.right().cross(ideal.down())) > 0);
        }
        CHECK(axes.size() == 3);
    }
}

TEST_CASE("a box is cut only by its own slices") {
    const Geometry geometry = Geometry::aligned({20, 20, 20});
    const ViewPlane plane(geometry, Orientation::Axial);
    const Corners box = cornersOf(geometry.cropped({{2, 3, 5}, {6, 9, 8}}));
    for (std::int64_t slice = 0; slice < 20; ++slice) {
        CHECK(plane.section(box, slice).size() == (slice >= 5 && slice < 8 ? 4 : 0));
    }
}

TEST_CASE("samples and outlines of a slice match its voxels") {
    const LabelVolume labels = randomBlocks({70, 45, 50});
    const std::vector<Label> voxels = labels.read(labels.box());
    const Image image = Image::copyOf<Label>(Geometry::aligned(labels.size()), voxels);
    for (int axis = 0; axis < 3; ++axis) {
        for (const std::int64_t step : {1, 3, 40}) {
            SliceWindow part{axis, {{3, 2, 5}, {68, 45, 49}}, step};
            part.box.low[axis] = 33;
            part.box.high[axis] = 34;
            const std::vector<Label> samples = sampleSlice(labels, part);
            const std::vector<Rgba> greys = greyPicture(image, part, {127.5, 255});
            const auto sampleAt = [&](std::int64_t column, std::int64_t row) {
                const bool inside = column >= 0 && row >= 0 && column < part.columns() && row < part.rows();
                return inside ? samples[row * part.columns() + column] : kNoLabel;
            };
            std::int64_t edges = 0;
            forEachVoxel(Box::of({part.columns(), part.rows(), 1}), [&](const Index3& pixel) {
                const GridPoint at =
                    part.gridPoint(static_cast<double>(pixel.x) + 0.5, static_cast<double>(pixel.y) + 0.5);
                const Label label = labels.at({std::llround(at.x), std::llround(at.y), std::llround(at.z)});
                CHECK(sampleAt(pixel.x, pixel.y) == label);
                CHECK(greys[pixel.y * part.columns() + pixel.x].red == label);
                for (const auto& [dx, dy] : {std::pair{1, 0}, {-1, 0}, {0, 1}, {0, -1}}) {
                    if (label != kNoLabel && sampleAt(pixel.x + dx, pixel.y + dy) != label) ++edges;
                }
            });
            for (const OutlineSegment& line : outlinesOf(samples, part)) {
                const std::int64_t inner = line.inward > 0 ? line.at : line.at - 1,
                                   outer = inner - line.inward;
                for (std::int64_t i = line.from; i < line.to; ++i, --edges) {
                    CHECK((line.alongRow ? sampleAt(i, inner) : sampleAt(inner, i)) == line.label);
                    CHECK((line.alongRow ? sampleAt(i, outer) : sampleAt(outer, i)) != line.label);
                }
            }
            CHECK(edges == 0);
        }
    }
}

TEST_CASE("turned slices show the voxels that lie there, unmirrored, and pass no voxel over") {
    const Geometry grid({30, 26, 12}, {4, -9, 2}, {{{0, -0.8, 0}, {0.8, 0, 0}, {0, 0, 3}}});
    std::vector<Label> numbers(grid.size().count());
    std::iota(numbers.begin(), numbers.end(), 1);
    const LabelVolume labels(grid.size(), numbers);
    std::vector<float> ramp;
    forEachVoxel(grid.box(),
                 [&](const Index3& voxel) { ramp.push_back(static_cast<float>(5 * voxel.x + 9 * voxel.z)); });
    const Image image = Image::copyOf<float>(grid, ramp);
    std::mt19937 random(4);
    std::normal_distribution<double> any;
    for (int trial = 0; trial < 6; ++trial) {
        const WorldVector direction{any(random), any(random), any(random)};
        const Turn turn = Turn::of(grid, grid.centre()).along(direction);
        CHECK(std::ranges::count_if(turn.normals, [&](const WorldVector& v) {
                  return v.cross(direction).length() < 1e-9;
              }) == 1);
        const Orientation orientation = kOrientations[trial % 3];
        const ViewPlane plane(grid, orientation, turn), straight(grid, orientation);
        CHECK(plane.right().cross(plane.down()).dot(straight.right().cross(straight.down())) > 0);
        std::set<Label> seen;
        int wrong = 0;
        for (std::int64_t slice = 0; slice < plane.sliceCount(); ++slice) {
            const SliceWindow part = plane.pixelsOf(plane.extent(), slice, 0.25);
            const std::vector<Label> samples = sampleSlice(labels, part);
            const std::vector<Rgba> greys = greyPicture(image, part, {127.5, 255});
            seen.insert(samples.begin(), samples.end());
            forEachVoxel(part.box, [&, low = plane.extent().low](const Index3& pixel) {
                const GridPoint middle = GridPoint::of(pixel);
                const WorldPoint at = plane.unproject(
                    {low.x + (middle.x + 0.5) * 0.25, low.y + (middle.y + 0.5) * 0.25}, slice);
                const std::optional<Index3> voxel = grid.voxelAt(at);
                const GridPoint between = grid.toGrid(at);
                const double value =
                    voxel ? 5 * std::clamp(between.x, 0.0, 29.0) + 9 * std::clamp(between.z, 0.0, 11.0) : 0;
                const std::int64_t i = part.box.offsetOf(pixel);
                wrong += samples[i] != (voxel ? labels.at(*voxel) : kNoLabel) ||
                         std::abs(greys[i].red - value) > 1.01;
            });
        }
        CHECK(wrong == 0);
        CHECK(seen.size() == numbers.size() + 1);
    }
}

TEST_CASE("a slab has the maximum, minimum or mean of the voxels that it holds") {
    const Geometry grid = Geometry::aligned({1, 1, 7}, {1, 1, 2});
    const Image image = Image::copyOf<float>(grid, std::vector<float>{250, 30, NAN, 20, 100, 10, 0});
    const auto shade = [&](Slab::Kind kind, double thickness) {
        const SliceWindow part{.box = Box::ofVoxel({0, 0, 3}),
                               .slab = ViewPlane(grid, Orientation::Axial).samplesOf({kind, thickness})};
        return greyPicture(image, part, {127.5, 255})[0].red;
    };
    CHECK(shade(Slab::Kind::Slice, 10) == 20);
    CHECK(shade(Slab::Kind::Maximum, 10) == 100);
    CHECK(shade(Slab::Kind::Minimum, 10) == 10);
    CHECK(shade(Slab::Kind::Mean, 10) == 40);
    CHECK(shade(Slab::Kind::Maximum, 1e9) == 250);
}

TEST_CASE("a label's long axis is measured in millimetres") {
    const Geometry grid = Geometry::aligned({30, 30, 30}, {1, 1, 2});
    LabelVolume labels(grid.size());
    for (std::int64_t step = 2; step < 25; ++step)
        labels.write(Box::ofVoxel({step, 9, step}), std::vector<Label>{4});
    CHECK(LongAxis::of(labels, 4, grid)->direction.cross({1, 0, 2}).length() < 1e-6);
    CHECK(!LongAxis::of(labels, 5, grid));
}

TEST_CASE("the automatic window ignores non-finite voxels and outliers, and is never empty") {
    const Geometry geometry = Geometry::aligned({100, 100, 1});
    std::vector<float> values(10000);
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<float>(i % 100);
    values[0] = NAN;
    values[1] = INFINITY;
    values[2] = 1e20F;
    const IntensityWindow window = automaticWindow(Image::copyOf<float>(geometry, values));
    CHECK(window == IntensityWindow{49.5, 99});
    CHECK(window.grey(NAN) == 0);
    CHECK(window.inverted().grey(0) == 255);
    for (const float constant : {0.0F, 7.0F, NAN}) {
        CHECK(automaticWindow(Image::copyOf<float>(geometry, std::vector(10000, constant))).width > 0);
    }
}

TEST_CASE("lengths and volumes take a unit that suits the voxels") {
    const Geometry ct = Geometry::aligned({1, 1, 1}, {1, 1, 2.5}),
                   em = Geometry::aligned({1, 1, 1}, {4e-6, 4e-6, 4e-5});
    CHECK(formatLength(12.5, unitFor(ct, true)) == "12.5 mm");
    CHECK(formatLength(2e-3, unitFor(em, true)) == "2000 nm");
    CHECK(formatVolume(600'000, ct, true) == "1500 mL");
    CHECK(formatVolume(1'000'000, em, true) == "0.64 µm³");
    CHECK(formatVolume(12, ct, false) == "12 voxels");
}

TEST_CASE("a drag draws a new region, or moves the edge that it starts on") {
    const Geometry geometry = Geometry::aligned({40, 40, 40});
    const Box drawn = RegionDrag(geometry, {}, 2, {20, 25, 7}, 1).boxAt({5, 90, 7});
    CHECK(drawn == Box{{5, 25, 0}, {21, 40, 40}});
    CHECK(RegionDrag(geometry, drawn, 1, {12, 30, -0.4}, 1).boxAt({17, 30, 9}) ==
          Box{{5, 25, 9}, {21, 40, 40}});
    CHECK(RegionDrag(geometry, drawn, 1, {30, 30, 0}, 1).boxAt({33, 30, 9}) ==
          Box{{30, 25, 0}, {34, 40, 10}});
    CHECK(RegionDrag(geometry, {}, 2, {20, 25, 2}, 1, RegionDrag::Depth::AsWide).boxAt({27, 28, 2}) ==
          Box{{20, 25, 0}, {28, 29, 7}});
}

TEST_CASE("the centre of a hollow label is one of its voxels") {
    LabelVolume labels({90, 90, 90});
    const Box outer{{5, 5, 5}, {85, 85, 85}}, inner = outer.grown({-2, -2, -2});
    labels.write(outer, std::vector<Label>(outer.count(), 3));
    labels.write(inner, std::vector<Label>(inner.count(), 1));
    CHECK(labels.at(centreOfLabel(labels, 3).value()) == 3);
    CHECK(Box{{40, 40, 40}, {50, 50, 50}}.contains(centreOfLabel(labels, 1).value()));
    CHECK(!centreOfLabel(labels, 2));
}

}  // namespace
}  // namespace limn
