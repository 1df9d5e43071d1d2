#pragma once

#include <itkImage.h>

#include "core/volume/transform.h"

namespace limn {

/// With voxels that are all zero.
template <typename Pixel>
auto itkImageOn(const Geometry& grid) {
    using Made = itk::Image<Pixel, 3>;
    typename Made::SizeType size;
    typename Made::PointType origin;
    typename Made::DirectionType direction;
    for (int axis = 0; axis < 3; ++axis) {
        size[axis] = grid.size()[axis];
        origin[axis] = grid.origin()[axis];
        for (int row = 0; row < 3; ++row) direction(row, axis) = grid.steps()[axis].normalised()[row];
    }
    auto image = Made::New();
    image->SetRegions(size);
    image->SetOrigin(origin);
    image->SetSpacing(grid.spacing().data());
    image->SetDirection(direction);
    image->AllocateInitialized();
    return image;
}

template <typename ItkTransform>
WorldPoint mappedBy(const ItkTransform& transform, const WorldPoint& point) {
    const auto to = transform.TransformPoint(itk::MakePoint(point.x, point.y, point.z));
    return {to[0], to[1], to[2]};
}

/// Of a transform that is linear.
template <typename ItkTransform>
Affine affineOf(const ItkTransform& transform) {
    const WorldPoint zero = mappedBy(transform, {});
    Affine affine{.shift = zero - WorldPoint{}};
    for (int axis = 0; axis < 3; ++axis) {
        WorldPoint unit;
        unit[axis] = 1;
        for (int row = 0; row < 3; ++row) affine.rows[row][axis] = (mappedBy(transform, unit) - zero)[row];
    }
    return affine;
}

/// Sets each step so that the warp maps its point as `map` does.
template <typename Map>
void sampleInto(Warp& warp, const Map& map) {
    forEachVoxel(warp.grid.box(), [&](const Index3& at) {
        const WorldVector step = map(warp.grid.centreOf(at)) - warp.grid.centreOf(at);
        warp.steps[warp.grid.size().offsetOf(at)] = {static_cast<float>(step.x), static_cast<float>(step.y),
                                                     static_cast<float>(step.z)};
    });
}

}  // namespace limn
