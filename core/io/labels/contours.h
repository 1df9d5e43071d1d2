#pragma once

#include <vector>

#include "core/volume/label_volume.h"

namespace limn {

/// The corners of a closed line along the edges of voxels. Corner (x, y) lies half a voxel before voxel
/// (x, y) on both axes.
using Contour = std::vector<Index3>;

/// One for each part of a label in a box that is one slice thick. A slit of no width joins each hole to the
/// line round it, so the contours mean the same whether a reader unites them or counts crossings.
std::vector<Contour> contoursOf(const LabelVolume& labels, Label id, const Box& slice);

}  // namespace limn
