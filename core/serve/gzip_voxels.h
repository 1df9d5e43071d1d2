#pragma once

#include <string_view>

#include "core/serve/voxel_stream.h"

// ITK-SNAP's format for voxels: one gzip stream of them all.

namespace limn::serve {

/// Of 32-bit floats. Throws InputError if so few bytes cannot hold them.
VoxelStream unzipVoxels(std::string_view zipped, const Size3& size);

/// All the labels, as bytes of 0 and 1. Only the pieces that touch `labelled` cost any time.
std::string zipLabels(const LabelVolume& labels, const Box& labelled);

}  // namespace limn::serve
