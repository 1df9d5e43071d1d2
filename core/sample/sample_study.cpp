#include "core/sample/sample_study.h"

#include <numbers>
#include <random>

#include "core/base/parallel.h"
#include "core/sample/solids.h"

// Places are LPS millimetres from the middle of the body, and values are Hounsfield units.

namespace limn {
namespace {

constexpr Size3 kSize{288, 224, 88}, kCoarseSize{180, 140, 64};
constexpr Spacing kSpacing{1.25, 1.25, 2.5}, kCoarseSpacing{2, 2, 3.5};
constexpr double kAir = -1000, kLung = -830, kFat = -100, kMuscle = 52, kBlood = 185, kMarrow = 175,
                 kCortex = 800;
constexpr double kNoise = 11;
constexpr double kVertebraPitch = 33;

/// One voxel, as tissue is laid over tissue.
struct Tissue {
    /// Edges are as soft as a scanner leaves them.
    void lay(double distance, double hounsfield, Label organ = kNoLabel) {
        if (distance < 0) label = organ;
        if (distance < 1) value = std::lerp(value, hounsfield, std::min((1 - distance) / 2, 1.0));
    }
    /// An organ in a thin coat of fat, which keeps it apart from its neighbours.
    void embed(double distance, double hounsfield, Label organ = kNoLabel) {
        lay(distance - 2.5, kFat);
        lay(distance, hounsfield, organ);
    }
    void layBone(double distance) {
        lay(distance, kCortex);
        lay(distance + 1.8, kMarrow);
    }

    double value = kAir;
    Label label = kNoLabel;
};

/// Between -1 and 1, with features about six times `scale` apart.
double mottle(const WorldPoint& at, double scale) {
    const double x = at.x / scale, y = at.y / scale, z = at.z / scale;
    return std::sin(x + 1.7 * std::sin(0.8 * y + 0.5 * z)) *
           std::sin(1.1 * y - 0.7 * z + 1.3 * std::sin(0.6 * x));
}

/// The distance from the nearest of a row of planes.
double fromPlanes(double place, double pitch) {
    return std::abs(place - pitch * std::floor(place / pitch + 0.5));
}

double skinDistance(const WorldPoint& at) {
    const double x = at.x / (158 + 0.04 * at.z), y = at.y / 114;
    const double squareness = at.y > 0 ? 1.0 : 0.35;
    return (std::sqrt(std::sqrt(x * x * x * x + y * y * y * y + (2 - 1.3 * squareness) * x * x * y * y)) -
            1) *
           125;
}

/// Positive above the diaphragm.
double aboveDiaphragm(const WorldPoint& at) {
    const auto dome = [&](double x, double top) {
        return top - (std::pow(at.x - x, 2) * 1.3 + std::pow(at.y + 14, 2)) / 135;
    };
    return (at.z + blended(-dome(-58, 98), -dome(62, 88), 30)) * 0.6;
}

class Abdomen {
public:
    Tissue at(const WorldPoint& place) const {
        Tissue tissue;
        const double table = std::abs(place.y - 133 + place.x * place.x / 1500);
        tissue.lay(table - 4, 900);
        tissue.lay(table - 2.6, -850);
        const double skin = skinDistance(place);
        if (skin > 1) return tissue;

        const WorldPoint warped = place + WorldVector{2.2 * std::sin(place.y / 17 + place.z / 29),
                                                      2.2 * std::sin(place.x / 21 - place.z / 23), 0};
        const double wall = skin + 13 + 2.5 * std::sin(place.x / 31 + place.y / 43);
        const double cavity = -blended(-wall - 13, back_.distance(place) - 1, 14);
        tissue.lay(skin, 10);
        tissue.lay(skin + 1.8, kFat - 8);
        tissue.lay(wall, kMuscle);
        tissue.lay(std::abs(wall + 5 + 1.5 * std::sin(place.x / 13 + place.y / 19)) + 0.5, kFat);
        tissue.lay(cavity, kFat);
        if (cavity < 0) layOrgans(tissue, warped, cavity);
        layBack(tissue, place);
        layRibs(tissue, place, wall);
        return tissue;
    }

private:
    void layOrgans(Tissue& tissue, const WorldPoint& at, double cavity) const {
        const double chest = aboveDiaphragm(at);
        const double room = -blended(-cavity - 1.5, -chest - 2, 10);
        const auto fitted = [&](const Solid& organ) { return -blended(-organ.distance(at), -room, 5); };
        const double grain = mottle(at, 2.2);

        tissue.lay(std::max(room, 7 * (0.97 - grain)), 70);
        const double bowel = fitted(smallBowel_);
        tissue.lay(bowel, 100);
        tissue.lay(bowel + 3, 35 + 25 * grain);
        const double colon = fitted(colon_) + 1.5 * mottle(at, 5);
        tissue.embed(colon, 55);
        tissue.lay(colon + 2.5, grain > 0.25 ? -750 : -20 + 80 * grain);

        const double kidney = -blended(-kidneys_.distance(at), renalSinuses_.distance(at), 4);
        const double liver =
            -blended(-fitted(liver_), blended(kidneys_.distance(at), stomach_.distance(at), 8) - 4, 10);
        tissue.embed(liver, 108 + 3 * mottle(at, 11), SampleStudy::kLiver);
        tissue.lay(std::max(liver + 3, liverVeins_.distance(at)), 165, SampleStudy::kLiver);
        tissue.lay(lesion_.distance(at), 52 + 6 * grain, SampleStudy::kLesion);
        tissue.lay(gallBladder_.distance(at), 12);
        tissue.embed(fitted(pancreas_) + grain, 88 + 12 * grain);
        tissue.embed(fitted(spleen_), 128 + 6 * mottle(at, 5), SampleStudy::kSpleen);
        const double stomach = fitted(stomach_);
        tissue.embed(stomach, 78);
        tissue.lay(stomach + 5 + 1.3 * grain, 15);
        tissue.lay(std::max(stomach + 4, at.y + 42), kAir);
        tissue.embed(kidney, 195, SampleStudy::kKidneys);
        tissue.lay(
            std::max(kidneys_.distance(at) + 6.5, std::max(kidney, 5 * (0.12 - std::abs(mottle(at, 5))))),
            120, SampleStudy::kKidneys);

        tissue.lay(std::max(cavity, -chest - 1), kMuscle);
        tissue.lay(std::max(cavity + 1, 1.5 - chest), grain > 0.93 ? -250 : kLung + 40 * grain);
        tissue.embed(std::max(heart_.distance(at), 1 - chest), 120);
        tissue.lay(veins_.distance(at), 150);
        tissue.embed(aorta_.distance(at), kBlood + 25, SampleStudy::kAorta);
    }

    void layBack(Tissue& tissue, const WorldPoint& at) const {
        if (at.y < 10 || std::abs(at.x) > 80) return;
        const WorldPoint mirrored{std::abs(at.x), at.y, at.z};
        const double muscle = backMuscles_.distance(mirrored);
        tissue.embed(muscle, kMuscle - 70 * std::pow(std::max(mottle(at, 3.5), 0.0), 6));

        const WorldPoint level{mirrored.x, at.y, fromPlanes(at.z, kVertebraPitch)};
        const double canal = (std::hypot(at.x / 10, (at.y - 64) / 8.5) - 1) * 9;
        const double body = (std::hypot(at.x / 21, (at.y - 40) / 16.5) - 1) * 18 - level.z * level.z / 110;
        tissue.lay(body, 85);
        tissue.layBone(std::max(blended(std::max(body, level.z - 13), arch_.distance(level), 3), -canal));
        tissue.lay(canal + 0.5, 20);
    }

    static void layRibs(Tissue& tissue, const WorldPoint& at, double wall) {
        if (wall < -16 || wall > -2) return;
        const double round = std::atan2(std::abs(at.x), at.y) / std::numbers::pi;
        const double height = at.z + 130 * round;
        if (round < 0.11 || round > 0.8 || height < kVertebraPitch * (std::floor(round * 4) - 0.5)) return;
        tissue.layBone((std::hypot((wall + 9) / 3.8, fromPlanes(height, kVertebraPitch) / 6) - 1) * 3.8);
    }

    Solid back_{
        {Lobe{{0, 72, -200}, {0, 72, 200}, {26, 48, 30}}, Lobe{{-34, 92, -200}, {-34, 92, 200}, {34, 18, 30}},
         Lobe{{34, 92, -200}, {34, 92, 200}, {34, 18, 30}}},
        10};
    Solid backMuscles_{{Lobe{{18, 86, -200}, {18, 86, 200}, {15, 13, 20}},
                        Lobe{{46, 85, -200}, {42, 89, 200}, {18, 12, 20}},
                        Lobe::ball({34, 44, -130}, {16, 18, 110})}};
    Solid arch_{{Lobe::tube({12, 52, 2}, {13, 69, 2}, 4.5), Lobe::tube({13, 69, 3}, {0, 77, 4}, 4.5),
                 Lobe::tube({13, 66, 0}, {33, 70, 0}, 3.5), Lobe{{0, 77, 4}, {0, 94, 6}, {3.2, 4, 8}}}};
    Solid liver_{{Lobe::ball({-82, 2, 42}, {66, 84, 66}), Lobe::ball({-102, 4, -12}, {34, 58, 66}),
                  Lobe{{-45, -48, 48}, {22, -66, 56}, {40, 28, 36}}},
                 18};
    Solid liverVeins_{
        {Lobe::tube({-22, -12, 8}, {-58, -8, 26}, 6), Lobe::tube({-58, -8, 26}, {-98, 24, 30}, 3.6),
         Lobe::tube({-58, -8, 26}, {-96, -34, 42}, 3.4), Lobe::tube({-46, -10, 20}, {-28, -50, 42}, 3.6),
         Lobe::tube({-28, -50, 42}, {22, -68, 54}, 2.4), Lobe::tube({-80, 10, 28}, {-108, 8, -34}, 2.6),
         Lobe::tube({-30, 14, 80}, {-98, 30, 4}, 3.4), Lobe::tube({-30, 10, 80}, {-68, -48, 14}, 3.2),
         Lobe::tube({-58, 22, 50}, {-78, 58, 34}, 2.2), Lobe::tube({-84, -26, 37}, {-116, -16, 8}, 2)}};
    Solid lesion_{{Lobe::ball({-104, -4, 12}, {14, 12, 13}), Lobe::ball({-98, -12, 8}, {9, 9, 9})}, 5};
    Solid gallBladder_{{Lobe{{-52, -34, -6}, {-66, -54, -22}, {13, 14, 15}}}};
    Solid spleen_{{Lobe::ball({112, 22, 30}, {22, 44, 46}), Lobe::ball({88, 60, 32}, {32, 20, 44})}, 16};
    Solid stomach_{
        {Lobe{{62, 0, 54}, {62, -40, 12}, {33, 34, 32}}, Lobe::tube({54, -52, 4}, {-4, -60, -16}, 19)}, 12};
    Solid pancreas_{
        {Lobe::tube({78, 20, 8}, {30, -12, -6}, 10), Lobe::tube({30, -12, -6}, {-2, -26, -14}, 10),
         Lobe::ball({-20, -20, -32}, {15, 14, 22})},
        8};
    Solid kidneys_{{Lobe{{-60, 50, -22}, {-72, 38, -68}, {25, 26, 30}},
                    Lobe{{60, 48, -12}, {72, 36, -58}, {24, 26, 30}}}};
    Solid renalSinuses_{
        {Lobe{{-64, 42, -45}, {-42, 20, -45}, {8, 8, 17}}, Lobe{{64, 40, -35}, {42, 18, -35}, {8, 8, 17}}}};
    Solid aorta_{{Lobe::tube({16, 22, 130}, {10, 10, 10}, 11), Lobe::tube({10, 10, 10}, {6, 8, -130}, 9.5)},
                 1};
    Solid veins_{
        {Lobe{{-28, 12, 130}, {-22, 12, -130}, {12, 9, 10}}, Lobe::tube({-24, 12, -42}, {-60, 38, -45}, 4),
         Lobe::tube({-20, 6, -36}, {12, -7, -35}, 3.5), Lobe::tube({12, -7, -35}, {60, 36, -35}, 4),
         Lobe::tube({-22, -12, 8}, {-2, -14, -20}, 5.5), Lobe::tube({-2, -14, -20}, {2, -26, -110}, 4.5)}};
    Solid heart_{{Lobe::ball({16, -36, 106}, {58, 48, 52})}};
    Solid colon_{
        {Lobe::tube({-92, -16, -130}, {-82, -44, -66}, 21), Lobe::tube({-82, -44, -66}, {-8, -68, -62}, 17),
         Lobe::tube({-8, -68, -62}, {78, -56, -40}, 16), Lobe::tube({78, -56, -40}, {110, -26, 4}, 15),
         Lobe::tube({112, -22, 0}, {112, 16, -130}, 13)},
        5};
    Solid smallBowel_{
        {Lobe::tube({-44, -18, -24}, {-40, -10, -70}, 10), Lobe::tube({-40, -10, -70}, {26, -12, -62}, 8),
         Lobe::tube({34, -18, -56}, {72, -10, -40}, 11), Lobe::tube({84, -16, -34}, {76, -24, -116}, 11),
         Lobe::tube({52, -32, -60}, {30, -42, -116}, 11), Lobe::tube({54, -4, -82}, {56, -50, -98}, 10),
         Lobe::tube({16, -62, -96}, {-40, -50, -100}, 11), Lobe::tube({-18, -38, -72}, {-50, -22, -116}, 10)},
        1};
};

/// A slice of noise with a standard deviation of 1, as grainy as a reconstruction's.
std::vector<float> sliceNoise(const Size3& size, std::int64_t seed) {
    // The standard fixes this generator's numbers, but not those of its distributions.
    std::mt19937 random(static_cast<std::uint32_t>(seed));
    std::vector<float> noise((size.y + 1) * size.x + 1);
    for (float& value : noise) value = static_cast<float>(random()) * 0x1p-32F - 0.5F;
    const float scale = std::sqrt(3.0F);
    for (std::int64_t i = 0; i < size.x * size.y; ++i) {
        noise[i] = (noise[i] + noise[i + 1] + noise[i + size.x] + noise[i + size.x + 1]) * scale;
    }
    return noise;
}

Geometry centredGeometry(const Size3& size, const Spacing& spacing) {
    WorldPoint origin;
    for (int axis = 0; axis < 3; ++axis)
        origin[axis] = -spacing[axis] * static_cast<double>(size[axis] - 1) / 2;
    return {size, origin, Geometry::aligned(size, spacing).steps()};
}

/// How a patient differs from the one that Abdomen describes.
class Build {
public:
    explicit Build(int patient) {
        std::mt19937 random(patient);
        const auto either = [&](double most) {
            return patient == 0 ? 0 : most * (static_cast<double>(random()) * 0x1p-31 - 1);
        };
        stretch_ = {1 + std::abs(either(0.16)), 1 + std::abs(either(0.16)), 1 + either(0.12)};
        shift_ = {either(8), either(6), either(14)};
        sway_ = {either(9), either(9), either(12)};
        phase_ = {either(3), either(3), either(3)};
        turn_ = either(0.1);
        enhancement_ = either(0.2);
    }

    WorldPoint inModel(const WorldPoint& at) const {
        return WorldPoint{(at.x + turn_ * at.y) * stretch_.x + sway_.x * std::sin(at.z / 45 + phase_.x),
                          (at.y - turn_ * at.x) * stretch_.y + sway_.y * std::sin(at.x / 55 + phase_.y),
                          at.z * stretch_.z + sway_.z * std::sin((at.x + at.y) / 60 + phase_.z)} +
               shift_;
    }
    double hounsfieldOf(double inModel) const {
        return inModel + enhancement_ * std::clamp(inModel - kMuscle, 0.0, kBlood);
    }

private:
    WorldVector stretch_, shift_, sway_, phase_;
    double turn_ = 0, enhancement_ = 0;
};

}  // namespace

SampleStudy makeSampleStudy(const Progress& progress) {
    return makeSamplePatient(0, progress);
}

SampleStudy makeSamplePatient(int patient, const Progress& progress) {
    constexpr std::int64_t kSlicesAtOnce = 8;
    static_assert(kSize.z % kSlicesAtOnce == 0 && kCoarseSize.z % kSlicesAtOnce == 0);
    const Size3 size = patient == 0 ? kSize : kCoarseSize;
    const Geometry geometry = centredGeometry(size, patient == 0 ? kSpacing : kCoarseSpacing);
    const Abdomen abdomen;
    const Build build(patient);
    std::vector<std::int16_t> values(size.count());
    std::vector<Label> labels(size.count());
    for (std::int64_t first = 0; first < size.z; first += kSlicesAtOnce) {
        progress.report(static_cast<double>(first) / static_cast<double>(size.z));
        parallelEach(kSlicesAtOnce, [&](std::int64_t offset) {
            const Box slice{{0, 0, first + offset}, {size.x, size.y, first + offset + 1}};
            const std::vector<float> noise = sliceNoise(size, patient * size.z + slice.low.z);
            forEachVoxel(slice, [&](const Index3& voxel) {
                const Tissue tissue = abdomen.at(build.inModel(geometry.centreOf(voxel)));
                values[size.offsetOf(voxel)] = static_cast<std::int16_t>(
                    build.hounsfieldOf(tissue.value) + kNoise * noise[slice.offsetOf(voxel)]);
                labels[size.offsetOf(voxel)] = tissue.label;
            });
        });
    }
    return {std::make_shared<const Image>(Image::copyOf<std::int16_t>(geometry, values)),
            LabelVolume(size, labels)};
}

}  // namespace limn
