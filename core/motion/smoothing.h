#pragma once

#include <array>

#include "core/volume/field.h"

namespace limn {

/// A length in cells along each axis.
using Widths = std::array<double, 3>;

/// A Gaussian blur with these sigmas. Beyond the box, its edge goes on.
Field smoothed(Field field, const Widths& sigma);

/// The same within each label alone. Cells with no label stay.
Field smoothedWithin(Field field, std::span<const Label> labels, const Widths& sigma);

/// On a grid of another size that covers the same space. The field's box must start at 0.
Field regridded(const Field& field, const Size3& size, const Box& part);
inline Field regridded(const Field& field, const Size3& size) {
    return field.box.size() == size ? field : regridded(field, size, Box::of(size));
}

}  // namespace limn
