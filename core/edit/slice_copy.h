#pragma once

#include "core/edit/document.h"
#include "core/edit/slice_plane.h"

namespace limn {

enum class SliceCopy : std::uint8_t {
    /// The label has no voxel on the slice, and nothing was done.
    Nothing,
    /// The ink may cover none of the copy, and nothing was done.
    Blocked,
    Added,
    /// It had voxels on the other slice that the copy lacks, and those are gone.
    Replaced,
};

/// Gives the ink's label the same shape on the plane that lies `step` further as it has on this one, as one
/// undo step. The plane's normal has unit length.
SliceCopy copySlice(Document& document, const Ink& ink, const SlicePlane& from, const WorldVector& step);

}  // namespace limn
