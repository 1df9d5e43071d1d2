#pragma once

#include <vector>

#include "core/volume/index.h"

// A click is ambiguous: it may mean a lesion, or the organ round it. These say which was meant.

namespace limn {

/// Asks for the result nearest to a size, for the object whose strokes hold a voxel.
struct SizeHint {
    Index3 voxel;
    std::int64_t voxels = 0;

    bool operator==(const SizeHint&) const = default;
};

/// The results that one object's strokes may mean.
struct Extents {
    static constexpr int kMost = 3;

    /// A voxel of its strokes. It is the hint's, if the object had one.
    Index3 voxel;
    /// About how many voxels each has, from the likeliest result on.
    std::vector<std::int64_t> sizes;
    /// Which of them is in the labels.
    int chosen = 0;

    bool operator==(const Extents&) const = default;
};

}  // namespace limn
