#include <doctest/doctest.h>

#include <numbers>
#include <set>

#include "core/base/parallel.h"
#include "core/crops/crop_statistics.h"
#include "core/crops/monai_transform.h"
#include "tests/crops/fixtures.h"

using namespace limn;
using namespace limn::test;

namespace {

/// The value is x. Label 1 is a small block, and label 300 a large one.
CropRequest twoBlocks(const Spacing& spacing = {1, 1, 1}) {
    CropRequest request = requestOf(
        Geometry::aligned({70, 40, 35}, spacing),
        [](const Index3& at) { return static_cast<std::int16_t>(at.x); },
        [](const Index3& at) {
            return Box{{30, 30, 30}, {34, 34, 34}}.contains(at)
                       ? 1
                       : (Box{{0, 0, 0}, {12, 4, 4}}.contains(at) ? 300 : 0);
        });
    request.settings.size = {16, 9, 8};
    return request;
}

template <typename Test>
double shareOfCrops(const CropRequest& request, const Test& test) {
    constexpr int kDraws = 4000;
    const CropSampler sampler(request);
    int passed = 0;
    for (int number = 0; number < kDraws; ++number) passed += test(sampler.place(number)) ? 1 : 0;
    return passed / double{kDraws};
}

double sharePositive(const CropRequest& request) {
    return shareOfCrops(request, [](const CropPlacement& crop) { return crop.positive; });
}

double shareOn(const CropRequest& request, Label label) {
    return shareOfCrops(request,
                        [&](const CropPlacement& crop) { return request.labels.at(crop.centre) == label; });
}

}  // namespace

TEST_CASE("a pool's ranks name each of its voxels once") {
    Dice dice(1);
    for (int round = 0; round < 8; ++round) {
        const Size3 size{dice.between(30, 70), dice.between(1, 36), dice.between(1, 4)};
        const CropRequest request = requestOf(
            Geometry::aligned(size),
            [&](const Index3&) { return dice.chance(0.1) ? NAN : static_cast<float>(dice.between(0, 3)); },
            [&](const Index3& at) { return at.x < 32 && round % 2 == 0 ? round % 4 : dice.between(0, 2); });
        const auto check = [&](const VoxelPool& pool, const auto& belongs) {
            std::multiset<std::int64_t> expected, found;
            forEachVoxel(Box::of(size), [&](const Index3& at) {
                if (belongs(request.labels.at(at), request.image->valueAt(at)))
                    expected.insert(size.offsetOf(at));
            });
            for (std::int64_t rank = 0; rank < pool.size(); ++rank)
                found.insert(size.offsetOf(pool.voxel(rank)));
            CHECK((found == expected));
            CHECK_THROWS_AS(pool.voxel(pool.size()), std::out_of_range);
        };
        check(VoxelPool::labelled(request.labels), [](Label label, double) { return label != 0; });
        check(VoxelPool::holding(request.labels, 2), [](Label label, double) { return label == 2; });
        check(VoxelPool::holding(request.labels, 0), [](Label label, double) { return label == 0; });
        check(VoxelPool::unlabelledAbove(request.labels, request.image, 1, {}),
              [](Label label, double value) { return label == 0 && value > 1; });
    }
}

TEST_CASE("centres follow the ratios, and are uniform within a set") {
    CropRequest request = twoBlocks();
    request.settings.positive = 3;
    CHECK(std::abs(sharePositive(request) - 0.75) < 0.03);
    CHECK(std::abs(shareOn(request, 1) - 0.75 * 64 / (64 + 192)) < 0.03);
    CHECK(shareOfCrops(request, [&](const CropPlacement& crop) {
              return crop.positive == (request.labels.at(crop.centre) != 0);
          }) == 1);

    request.settings.labelRatios = {{0, 1}, {1, 4}, {300, 0}, {7, 5}};
    CHECK(std::abs(shareOn(request, 1) - 0.8) < 0.03);
    CHECK(shareOn(request, 300) == 0);
    CHECK(CropSampler(request).warnings() == Warnings{"No voxel has label 7, so that ratio is left out"});

    request.settings.threshold = 59;
    CHECK(shareOfCrops(request,
                       [](const CropPlacement& crop) { return crop.positive || crop.centre.x > 59; }) == 1);
}

TEST_CASE("an empty set gives way to the other, with a warning") {
    CropRequest request = twoBlocks();
    request.settings.threshold = 1000;
    request.settings.positive = 0;
    CHECK(sharePositive(request) == 1);
    CHECK(CropSampler(request).warnings() ==
          Warnings{"No unlabelled voxel is above 1000, so every crop is positive"});

    request.labels = LabelVolume(request.labels.size());
    CHECK_THROWS_AS(CropSampler{request}, InputError);
    request.settings = {.negative = 0};
    CHECK(sharePositive(request) == 0);
    CHECK(CropSampler(request).warnings() == Warnings{"No voxel is labelled, so every crop is negative"});
}

TEST_CASE("a crop starts half its size before its centre, inside the study or evenly padded") {
    CropRequest request = twoBlocks();
    request.settings.size = {15, 40, 40};
    CHECK(shareOfCrops(request, [](const CropPlacement& crop) {
              return crop.start == Index3{std::clamp<std::int64_t>(crop.centre.x - 7, 0, 55), 0, -2};
          }) == 1);
    CHECK(CropSampler(request).place(0).paddedVoxels(request.labels.size()) == Size3{15, 40, 5}.count());
}

TEST_CASE("a seed gives the same crops with any thread count, and in every release") {
    CropRequest request = twoBlocks();
    request.settings = {.size = {16, 9, 8},
                        .threshold = 5,
                        .seed = 42,
                        .rotation = 30,
                        .zoom = 0.2,
                        .flips = {true, true, true}};
    for (const int threads : {1, 2}) {
        withThreads(threads, [&] {
            const CropSampler sampler(request);
            CHECK(sampler.place(0).centre == Index3{28, 33, 19});
            CHECK(sampler.place(1000).centre == Index3{50, 0, 2});
            CHECK(sampler.place(1000).map.origin == Index3{186131973475, -5360777518, 4038453499});
        });
    }
    const CropPlacement first = CropSampler(request).place(0);
    ++request.settings.seed;
    CHECK(CropSampler(request).place(0).map != first.map);
}

TEST_CASE("augmentation is rigid in millimetres, about the crop's middle, and within its limits") {
    CropRequest request = twoBlocks({0.5, 0.8, 4});
    const Geometry& study = request.image->geometry();
    const CropSampler plain(request);
    request.settings.rotation = 10;
    request.settings.zoom = 0.25;
    request.settings.flips = {false, true, false};
    const CropSampler sampler(request);
    int flipped = 0;
    double greatestTilt = 0;
    for (int number = 0; number < 400; ++number) {
        const Geometry grid = sampler.place(number).geometry(study);
        const GridPoint middle{7.5, 4, 3.5};
        CHECK((grid.toWorld(middle) - plain.place(number).geometry(study).toWorld(middle)).length() < 1e-6);
        const double magnification = 0.5 / grid.spacing()[0];
        CHECK(std::abs(magnification - 1) <= 0.25);
        for (int axis = 0; axis < 3; ++axis) {
            CHECK(grid.spacing()[axis] * magnification == doctest::Approx(study.spacing()[axis]));
            CHECK(std::abs(grid.steps()[axis].normalised().dot(grid.steps()[(axis + 1) % 3].normalised())) <
                  1e-6);
        }
        flipped += grid.steps()[1].y < 0 ? 1 : 0;
        CHECK(grid.steps()[0].x > 0);
        greatestTilt = std::max(greatestTilt,
                                std::abs(std::asin(grid.steps()[2].normalised().x)) * 180 / std::numbers::pi);
    }
    CHECK(std::abs(flipped - 200) < 40);
    CHECK(std::abs(greatestTilt - 9.75) < 0.251);
}

TEST_CASE("a target spacing keeps the drawn voxel in the crop, and adds no padding") {
    CropRequest request = twoBlocks({0.5, 0.8, 4});
    const Geometry& study = request.image->geometry();
    request.settings.spacing = {2, 0.8, 1.5};
    CHECK(shareOfCrops(request, [&](const CropPlacement& crop) {
              const Geometry grid = crop.geometry(study);
              const GridPoint at = grid.toGrid(study.centreOf(crop.centre));
              return at.x > -1 && at.x < 16 && at.z > -1 && at.z < 8 &&
                     crop.paddedVoxels(study.size()) == 0 &&
                     std::abs(grid.spacing()[0] - 2) + std::abs(grid.spacing()[2] - 1.5) < 1e-6;
          }) == 1);
}

TEST_CASE("unusable settings are refused by name") {
    const auto refuses = [](const CropSettings& settings, const char* text) {
        CropRequest request = twoBlocks();
        request.settings = settings;
        CHECK_THROWS_WITH_AS(CropSampler{request}, doctest::Contains(text), InputError);
    };
    refuses({.size = {0, 4, 4}}, "size is 0×4×4");
    refuses({.size = {INT64_MAX, INT64_MAX, 2}}, "1 to 4096");
    refuses({.size = {1024, 1024, 1024}}, "no more voxels");
    refuses({.count = 0}, "count");
    refuses({.positive = -1}, "ratio of positive crops is -1");
    refuses({.negative = NAN}, "ratio of negative");
    refuses({.positive = 0, .negative = 0}, "ratios are 0");
    refuses({.positive = 1e308, .negative = 1e308}, "too large");
    refuses({.labelRatios = {{1, -2}}}, "ratio of label 1");
    refuses({.labelRatios = {{9, 1}}}, "None of the labels");
    refuses({.threshold = NAN}, "threshold");
    refuses({.rotation = INFINITY}, "rotation");
    refuses({.zoom = 1}, "zoom");
    refuses({.spacing = Spacing{1, 0, 1}}, "spacing is 0");
    refuses({.spacing = Spacing{1, 1e-9, 1}}, "factor of 1000");
    refuses({.padValue = NAN}, "pad value");
    CHECK_THROWS_AS(CropSampler({twoBlocks().image, LabelVolume({1, 2, 3}), {}}), InputError);
}

TEST_CASE("the warnings name what would hurt training") {
    LabelSet names;
    names.put({2, "kidney"});
    CropStatistics statistics(Census{{1, {}}, {2, {}}, {3, {}}});
    for (int number = 0; number < 128; ++number) {
        CropContents crop{100, 38, {{1, 5}}, number != 7};
        if (number < 2) crop.labelVoxels[2] = 10;
        statistics.add(crop);
    }
    CHECK(statistics.labels().at(2).voxels == 20);
    CHECK(statistics.warnings(names) == Warnings{"Label 3 appears in 0 of 128 crops",
                                                 "kidney appears in 2 of 128 crops",
                                                 "38% of these crops is padding",
                                                 "There are NaN or infinite intensities in 1 of 128 crops"});
    CropStatistics sound(Census{{1, {}}});
    sound.add({100, 1, {{1, 5}}});
    CHECK(sound.warnings(names).empty());
}

TEST_CASE("the MONAI transform has a step for each setting") {
    CropRequest request = twoBlocks();
    const auto has = [&](const char* text) {
        return monaiTransform(request).find(text) != std::string::npos;
    };
    CHECK(has("RandCropByPosNegLabeld"));
    CHECK(has("spatial_size=(16, 9, 8), num_samples=128"));
    CHECK_FALSE(has("RandAffined"));
    request.settings = {.labelRatios = {{1, 2}, {3, 0.5}},
                        .threshold = -200,
                        .rotation = 90,
                        .zoom = 0.1,
                        .flips = {false, false, true},
                        .spacing = Spacing{1, 1.5, 2}};
    for (const char* text :
         {"ratios=[0, 2, 0, 0.5]", R"(num_classes=4, image_key="centres")",
          R"((data["label"] > 0) | (data["image"][:1] > -200))", "rotate_range=(1.5708,",
          "min_zoom=0.9, max_zoom=1.1", "spatial_axis=2", "pixdim=(1, 1.5, 2)", R"({"mode": "nearest")"}) {
        CHECK_MESSAGE(has(text), text);
    }
}
