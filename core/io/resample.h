#pragma once

#include "core/base/progress.h"
#include "core/volume/image.h"
#include "core/volume/transform.h"

namespace limn {

struct Resampled {
    Image image;
    /// How many of its voxels the original reaches.
    std::int64_t covered = 0;
};

/// The image on another grid, by linear interpolation and in its own type. If the two share their centres,
/// voxels are copied exactly. Those that it does not reach get its least value. Throws Cancelled.
Resampled resampled(const Image& given, const Geometry& grid, const Transform& transform = {},
                    const Progress& progress = {});

}  // namespace limn
