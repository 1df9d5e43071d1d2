#pragma once

#include <random>

#include "core/learn/training_case.h"
#include "tests/support/phantom.h"

namespace limn::test {

inline constexpr Label kOrgan = 2, kTwin = 300, kLesion = 7;

/// A body in thick slices. Two organs look alike, and a small lesion inside one shows in the second image
/// alone. Patients differ in size, spacing, place and brightness.
inline TrainingCase patient(int number) {
    std::mt19937 random(number);
    const auto either = [&](double most) { return most * (static_cast<double>(random()) * 0x1p-31 - 1); };
    const Size3 size{36 + number % 3 * 3, 32 + number % 2 * 4, 10 + number % 4};
    const double gain = 1 + either(0.4), spacing = 2 + either(0.15);
    const GridPoint middle{static_cast<double>(size.x) / 2 + either(2),
                           static_cast<double>(size.y) / 2 + either(2), 5 + either(0.7)};
    const Blob body{middle, {17, 15, 30}, 100 * gain},
        organ{{middle.x - 4 + either(1), middle.y - 6 + either(1), middle.z},
              {7 + either(1), 5.5, 3.2},
              180 * gain,
              kOrgan},
        twin{{middle.x + 7 + either(1), middle.y + 7 + either(1), middle.z},
             {4 + either(0.6), 4, 2.4},
             180 * gain,
             kTwin},
        lesion{{organ.centre.x + either(2.5), organ.centre.y + either(2), middle.z},
               {2.4, 2.4, 1.1},
               300 * gain,
               kLesion};
    const Geometry grid = Geometry::aligned(size, {spacing, spacing, 6});
    TrainingCase trainingCase{{{{.name = "t1"}, imageOf(grid, {body, organ, twin}, 15 * gain), "MR"},
                               {{.name = "t2"}, imageOf(grid, {body, lesion}, 15 * gain), "MR"}},
                              labelsOf(size, {organ, twin})};
    trainingCase.labels.set(1, labelsOf(size, {lesion}));
    trainingCase.names.put({.id = kOrgan, .name = "Organ"});
    trainingCase.names.put({.id = kTwin, .name = "Twin"});
    trainingCase.names.put({.id = kLesion, .name = "Lesion", .layer = 1});
    return trainingCase;
}

}  // namespace limn::test
