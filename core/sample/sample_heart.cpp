#include "core/sample/sample_heart.h"

#include <numbers>
#include <random>

#include "core/base/parallel.h"
#include "core/sample/solids.h"

// Places are LPS millimetres from the middle of the chest.

namespace limn {
namespace {

constexpr WorldVector kFieldOfView{252, 224, 90};
constexpr double kBeatSeconds = 0.9;

/// From 0 to 1 and back. The heart empties in the first two fifths of a beat, and fills in the rest.
double contractionAt(double phase) {
    constexpr double kEmptiest = 0.4;
    const double way = phase < kEmptiest ? phase / kEmptiest : (1 - phase) / (1 - kEmptiest);
    return (1 - std::cos(std::numbers::pi * way)) / 2;
}

/// The grey and the label at one place.
std::pair<double, Label> chestAt(const WorldPoint& at, double contraction) {
    constexpr double kBlood = 620, kMuscleGrey = 150, kFatGrey = 480, kLungGrey = 25;
    double grey = 8;
    Label label = kNoLabel;
    const auto lay = [&](const Lobe& lobe, double value, Label part = kNoLabel) {
        const double distance = lobe.distance(at);
        if (distance < 0) label = part;
        grey = std::lerp(grey, value, std::clamp(0.5 - distance / 3, 0.0, 1.0));
    };
    const auto sized = [&](const WorldVector& full, const WorldVector& empty) {
        return full + (empty - full) * contraction;
    };
    const double ripple = std::sin(at.x / 7 + at.z / 11) * std::sin(at.y / 9 + std::sin(at.x / 13));
    lay(Lobe::ball({}, {120, 102, 900}), kFatGrey);
    lay(Lobe::ball({}, {112, 94, 900}), 190 + 30 * ripple);
    lay(Lobe::ball({62, 14, 30}, {42, 66, 170}), kLungGrey + 14 * ripple);
    lay(Lobe::ball({-68, 14, 60}, {36, 64, 110}), kLungGrey + 14 * ripple);
    lay(Lobe::ball({0, 74, 0}, {17, 15, 900}), 290);
    lay(Lobe::ball({22, 52, 0}, {11, 11, 900}), kBlood);

    const WorldPoint left{20 - 2 * contraction, -14, 12 - 3 * contraction},
        right = left + WorldVector{-30, -4, 4};
    lay(Lobe::ball(left + WorldVector{-16, -2, 0}, sized({60, 46, 62}, {54, 43, 60})), 400 + 30 * ripple);
    lay(Lobe::ball(right, sized({39, 40, 48}, {30, 33, 45})), kMuscleGrey);
    lay(Lobe::ball(right, sized({36, 37, 45}, {26, 29, 41})), kBlood - 50, SampleHeart::kRightVentricle);
    lay(Lobe::ball(left, sized({34, 34, 55}, {29.5, 29.5, 52})), kMuscleGrey, SampleHeart::kMuscle);
    const WorldVector cavity = sized({26, 26, 48}, {17.5, 17.5, 42});
    lay(Lobe::ball(left, cavity), kBlood, SampleHeart::kLeftVentricle);
    // The papillary muscles count as part of the cavity.
    for (const double side : {-1.0, 1.0})
        lay(Lobe::ball(left + WorldVector{0.5 * cavity.x, side * 0.42 * cavity.y, -8}, {3.5, 3.5, 16}),
            kMuscleGrey, label);
    return {grey, label};
}

}  // namespace

SampleHeart SampleHeart::make(int frames, const Size3& size, const Progress& progress) {
    Geometry::Steps steps;
    WorldPoint origin;
    for (int axis = 0; axis < 3; ++axis) {
        steps[axis][axis] = kFieldOfView[axis] / static_cast<double>(size[axis]);
        origin[axis] = (steps[axis][axis] - kFieldOfView[axis]) / 2;
    }
    const Geometry grid(size, origin, steps);
    const auto images = std::make_shared<ImagesInTime>();
    SampleHeart heart{{frames}, images};
    heart.time.setStep(kBeatSeconds / frames);
    for (int frame = 0; frame < frames; ++frame) {
        progress.report(static_cast<double>(frame) / frames);
        std::vector<std::int16_t> values(size.count());
        std::vector<Label> labels(size.count());
        parallelEach(size.z, [&](std::int64_t z) {
            // The standard fixes this generator's numbers, but not those of its distributions.
            std::mt19937 random(static_cast<std::uint32_t>(frame * size.z + z));
            forEachVoxel({{0, 0, z}, {size.x, size.y, z + 1}}, [&](const Index3& voxel) {
                const auto [grey, label] =
                    chestAt(grid.centreOf(voxel), contractionAt(static_cast<double>(frame) / frames));
                const auto noise = static_cast<double>(random() % 31 + random() % 31) - 30;
                values[size.offsetOf(voxel)] = static_cast<std::int16_t>(std::abs(grey + noise));
                labels[size.offsetOf(voxel)] = label;
            });
        });
        images->push_back(std::make_shared<const Image>(Image::copyOf<std::int16_t>(grid, values)));
        heart.truth.push_back({LabelVolume(size, labels)});
    }
    return heart;
}

}  // namespace limn
