#include "core/refine/crf/tiling.h"

#include <algorithm>

#include "core/base/checked.h"
#include "core/volume/label_volume.h"
#include "core/volume/voxel_source.h"

namespace limn {
namespace {
constexpr std::int64_t kEdge = LabelVolume::kBrickEdge;
}

Box bricksCovering(const Box& box) {
    return cellsTouching(box, Brick::kSize);
}

Tiling Tiling::plan(const Box& box, const Index3& halo, const std::function<bool(const Tiling&)>& fits) {
    const Size3 all = bricksCovering(box).size();
    Tiling tiling{box, halo, all};
    while (!fits(tiling) && tiling.bricks.count() > 1) {
        int longest = 2;
        for (const int axis : {1, 0}) longest = tiling.bricks[axis] > tiling.bricks[longest] ? axis : longest;
        const std::int64_t pieces = divideRoundingUp(all[longest], tiling.bricks[longest] - 1);
        tiling.bricks[longest] = divideRoundingUp(all[longest], pieces);
    }
    return tiling;
}

bool Tiling::whole() const {
    return bricks == bricksCovering(box).size();
}

std::vector<Box> Tiling::cores() const {
    const Box all = bricksCovering(box);
    std::vector<Box> cores;
    for (std::int64_t z = all.low.z; z < all.high.z; z += bricks.z) {
        for (std::int64_t y = all.low.y; y < all.high.y; y += bricks.y) {
            for (std::int64_t x = all.low.x; x < all.high.x; x += bricks.x) {
                cores.push_back(
                    voxelsOfCells({{x, y, z}, {x + bricks.x, y + bricks.y, z + bricks.z}}, Brick::kSize)
                        .intersected(box));
            }
        }
    }
    return cores;
}

Size3 Tiling::largest() const {
    Size3 size;
    for (int axis = 0; axis < 3; ++axis)
        size[axis] = std::min(bricks[axis] * kEdge + 2 * halo[axis], box.size()[axis]);
    return size;
}

}  // namespace limn
