#pragma once

#include <random>

#include "core/learn/training_case.h"
#include "tests/support/phantom.h"

namespace limn::test {

/// Rows of bright cells with dim rims. Those of a row touch.
inline TrainingCase cells(unsigned seed) {
    const Geometry grid = Geometry::aligned({48, 48, 24});
    std::mt19937 random(seed);
    std::vector<Blob> bodies, insides;
    forEachVoxel(Box::of({4, 3, 2}), [&](const Index3& at) {
        const GridPoint place = GridPoint::of(at);
        const GridPoint centre{8 + 10.5 * place.x, 7 + 15 * place.y + static_cast<double>(random() % 3),
                               5.5 + 12 * place.z};
        bodies.push_back({centre, {5.8, 5.5, 5}, 70, static_cast<Label>(bodies.size() + 300)});
        insides.push_back({centre, {4.5, 4.5, 4}, 100 + static_cast<double>(random() % 60)});
    });
    const LabelVolume objects = labelsOf(grid.size(), bodies);
    bodies.insert(bodies.end(), insides.begin(), insides.end());
    return {{{{.name = "dapi"}, imageOf(grid, bodies)}}, objects};
}

}  // namespace limn::test
