#include "core/volume/geometry.h"

#include "core/base/checked.h"

namespace limn {

Geometry::Geometry(Size3 size, WorldPoint origin, const Steps& steps)
    : size_(size), origin_(origin), steps_(steps) {
    if (checkedProduct({size.x, size.y, size.z}) == 0) {
        throw InputError("The volume has no voxels", "Check its dimensions");
    }
    const double determinant = steps[0].cross(steps[1]).dot(steps[2]);
    const double upright = steps[0].length() * steps[1].length() * steps[2].length();
    const bool solid = std::isfinite(upright) && std::abs(determinant) > 1e-6 * upright;
    if (!solid || !std::isfinite((origin - WorldPoint{}).length())) {
        throw InputError("The voxel spacing, axes or origin do not describe a 3D grid", "Correct the header");
    }
    for (std::size_t axis = 0; axis < 3; ++axis) {
        inverseRows_[axis] = steps[(axis + 1) % 3].cross(steps[(axis + 2) % 3]) * (1 / determinant);
    }
}

Geometry Geometry::aligned(Size3 size, const Spacing& spacing) {
    return {size, {}, {{{spacing[0], 0, 0}, {0, spacing[1], 0}, {0, 0, spacing[2]}}}};
}

WorldPoint Geometry::toWorld(const GridPoint& at) const {
    return origin_ + steps_[0] * at.x + steps_[1] * at.y + steps_[2] * at.z;
}

GridPoint Geometry::toGrid(const WorldPoint& at) const {
    const WorldVector offset = at - origin_;
    return {inverseRows_[0].dot(offset), inverseRows_[1].dot(offset), inverseRows_[2].dot(offset)};
}

std::optional<Index3> Geometry::voxelAt(const WorldPoint& at) const {
    const GridPoint point = toGrid(at);
    Index3 voxel;
    for (int axis = 0; axis < 3; ++axis) {
        const double nearest = std::floor(point[axis] + 0.5);
        const bool inside = nearest >= 0 && nearest < static_cast<double>(size_[axis]);
        if (!inside) return std::nullopt;
        voxel[axis] = static_cast<std::int64_t>(nearest);
    }
    return voxel;
}

bool Geometry::matches(const Geometry& other, double tolerance) const {
    bool same = size_ == other.size_;
    forEachVoxel(Box::of({2, 2, 2}), [&](const Index3& side) {
        const GridPoint corner = GridPoint::of({side.x * size_.x, side.y * size_.y, side.z * size_.z});
        const GridPoint seen = toGrid(other.toWorld(corner));
        for (int axis = 0; axis < 3; ++axis) same = same && std::abs(seen[axis] - corner[axis]) <= tolerance;
    });
    return same;
}

}  // namespace limn
