#include <core/refine/refiner.h>
#include <gpu/cuda_driver.h>

#include <iostream>

using namespace limn;

int main() {  // NOLINT(bugprone-exception-escape): a real program would catch limn::Error
    const Geometry grid = Geometry::aligned({48, 48, 48});
    std::vector<float> ball;  // bright, with a radius of 12 voxels
    forEachVoxel(grid.box(), [&](const Index3& at) {
        ball.push_back((grid.centreOf(at) - WorldPoint{24, 24, 24}).length() < 12 ? 100 : 0);
    });
    const LabelVolume empty(grid.size());
    RefineRequest request{std::make_shared<Image>(Image::copyOf<float>(grid, ball)), empty, empty};
    const Box stroke{{15, 23, 24}, {34, 26, 25}};
    request.scribbles.write(stroke, std::vector<Label>(stroke.count(), 1));
    Compute compute(makeCudaDriver());
    std::cout << Refiner(compute).refine(request).labels.census()[1].voxels << " voxels\n";
}
