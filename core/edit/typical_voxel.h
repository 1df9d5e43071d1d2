#pragma once

#include "core/edit/shape.h"

namespace limn {

/// Which voxel of a flat shape most likely belongs to the structure that it was drawn round: one deep in the
/// shape, and deep in the tissue that is common within it and rare about it. The middle alone would miss a
/// curved organ, or hit a vessel.
///
/// `values` and `depths` have an entry for each voxel of the shape's box, which reaches a little beyond it. A
/// value that is unknown is NaN, and a depth is the squared distance to the outside.
std::int64_t typicalVoxel(const Shape& shape, std::span<const float> values, std::span<const float> depths,
                          const Spacing& spacing);

}  // namespace limn
