#pragma once

#include <set>

#include "core/volume/label_volume.h"

// Voxel-by-voxel operations on label volumes of one size. They read only the bricks that can be affected.

namespace limn {

/// `proposed`, but as `old` wherever either of them has a locked label.
LabelVolume keepLocked(const LabelVolume& old, LabelVolume proposed, const std::set<Label>& locked);

/// `proposed`, but as `old` wherever it would mark a voxel whose label is locked.
LabelVolume keepOffLocked(const LabelVolume& old, LabelVolume proposed, const LabelVolume& labels,
                          const std::set<Label>& locked);

LabelVolume relabelled(LabelVolume volume, Label from, Label into);

/// 1 where the two differ.
LabelVolume difference(const LabelVolume& a, const LabelVolume& b);

/// The box round the bricks that two volumes do not share. Reads no voxel.
Box unsharedBox(const LabelVolume& a, const LabelVolume& b);

/// The memory that `volume` keeps alive beyond what `other` does.
std::int64_t unsharedBytes(const LabelVolume& volume, const LabelVolume& other);

}  // namespace limn
