#include <doctest/doctest.h>

#include <cmath>
#include <random>

#include "core/base/byte_size.h"
#include "core/base/error.h"
#include "core/base/half.h"
#include "core/volume/class_scores.h"
#include "core/volume/geometry.h"
#include "core/volume/label_volume.h"

using namespace limn;

TEST_CASE("bricked labels behave as a plain array, and copies are snapshots") {
    std::mt19937 random(1);
    const Size3 size{67, 33, 41};
    LabelVolume labels(size);
    std::vector<Label> plain(size.count());
    for (int round = 0; round < 40; ++round) {
        Box box;
        for (int axis = 0; axis < 3; ++axis) {
            box.low[axis] = std::uniform_int_distribution<std::int64_t>(0, size[axis] - 1)(random);
            box.high[axis] =
                std::uniform_int_distribution<std::int64_t>(box.low[axis] + 1, size[axis])(random);
        }
        const LabelVolume snapshot = labels;
        const std::vector<Label> before = plain;
        const auto label = static_cast<Label>(random() % 4 * 300);
        labels.write(box, std::vector<Label>(box.count(), label));
        forEachVoxel(box, [&](const Index3& at) { plain[size.offsetOf(at)] = label; });

        Census expected;
        forEachVoxel(labels.box(), [&](const Index3& at) {
            if (const Label held = plain[size.offsetOf(at)]) {
                expected[held] = {expected[held].voxels + 1, expected[held].box.united(Box::ofVoxel(at))};
            }
        });
        CHECK((labels.read(labels.box()) == plain));
        CHECK((snapshot.read(labels.box()) == before));
        CHECK((labels.census() == expected));
        CHECK((labels == snapshot) == (plain == before));
    }
    CHECK_THROWS_AS(labels.read(Box{{-1, 0, 0}, {1, 1, 1}}), std::out_of_range);
}

TEST_CASE("a sheared grid maps voxels to the world and back") {
    const Geometry grid({5, 6, 7}, {10, -20, 30}, {{{0, -2, 0}, {1, 0, 0}, {0, 1, 5}}});
    CHECK((grid.centreOf({1, 2, 3}) == WorldPoint{12, -19, 45}));
    CHECK((grid.voxelAt({12.3, -19, 45}) == Index3{1, 2, 3}));
    CHECK_FALSE(grid.voxelAt({NAN, 0, 0}).has_value());
    CHECK(grid.voxelVolume() == doctest::Approx(10));
    CHECK_THROWS_AS(Geometry::aligned({5, 6, 7}, {1, 0, 1}), InputError);
    CHECK_THROWS_AS(Geometry::aligned({1LL << 40, 1LL << 40, 7}), InputError);
}

TEST_CASE("sizes are read in every documented form") {
    CHECK(MemoryLimit::parse("512M").of(0) == 512 * kMiB);
    CHECK(MemoryLimit::parse("1.5 GiB").of(0) == 1536 * kMiB);
    CHECK(MemoryLimit::parse("25%").of(8 * kGiB) == 2 * kGiB);
    for (const char* text : {"", "M", "-1G", "nan", "inf", "1,5G", "120%", "3X", "1e30T"}) {
        CHECK_THROWS_AS(MemoryLimit::parse(text), InputError);
    }
}

TEST_CASE("every finite half survives a round trip") {
    for (std::uint16_t half = 0; half < 0x7C00; ++half) REQUIRE(toHalf(fromHalf(half)) == half);
    CHECK(fromHalf(toHalf(-1.5F)) == -1.5F);
}

TEST_CASE("class scores keep the best classes, in any order of arrival") {
    ClassScores scores({1, 1, 1}, 5);
    const std::array<float, 5> logits{-3, 2, NAN, 7, 0.5F};
    for (const int number : {4, 0, 3, 2, 1}) scores.add(number, 0, std::span(logits).subspan(number, 1));
    CHECK_FALSE(scores.areProbabilities());
    CHECK(scores.candidate(0, 0).label == 3);
    CHECK(scores.candidate(0, 1).label == 1);
    CHECK(scores.candidate(0, 1).logit == 2);
    CHECK_THROWS_AS(ClassScores({1, 1, 1}, 129), InputError);
}
