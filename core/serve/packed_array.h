#pragma once

#include <string_view>

#include "core/serve/voxel_stream.h"

// nnInteractive's format for arrays: a header, and chunks that Blosc2 has compressed.

namespace limn::serve {

/// Of an array with three axes, after one channel if it has four. Checks every length in it, and inflates
/// nothing yet. Throws InputError.
VoxelStream unpackArray(std::string_view packed);

/// A box of the labels, as bytes of 0 and 1.
std::string packArray(const LabelVolume& labels, const Box& box);

}  // namespace limn::serve
