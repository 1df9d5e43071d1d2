#pragma once

#include <set>

#include "core/volume/label_layers.h"

// Voxel-by-voxel operations on label volumes of one size. They read only the bricks that can be affected.

namespace limn {

/// `proposed`, but as `old` wherever either of them has a locked label.
LabelVolume keepLocked(const LabelVolume& old, LabelVolume proposed, const std::set<Label>& locked);
LabelLayers keepLocked(const LabelLayers& old, const LabelLayers& proposed, const std::set<Label>& locked);

/// `proposed`, but as `old` wherever it would mark a voxel whose label is locked.
LabelVolume keepOffLocked(const LabelVolume& old, LabelVolume proposed, const LabelVolume& labels,
                          const std::set<Label>& locked);

/// 1 where the two differ.
LabelVolume difference(const LabelLayers& a, const LabelLayers& b);

/// Zero wherever `mask` is.
LabelVolume within(LabelVolume volume, const LabelVolume& mask);

/// The greater value at each voxel.
LabelVolume greater(LabelVolume a, const LabelVolume& b);

/// The strokes as they bear on some of the labels: another label's stroke is background to them, and what
/// could only change another label is left out.
LabelVolume strokesSeenBy(const std::set<Label>& own, LabelVolume scribbles, const LabelVolume& labels);

/// What refining some of a layer's labels made of it.
struct Claims {
    LabelVolume labels, uncertainty;
};

/// The changes that both made to `before`. Where they disagree, a stroke decides, and else the lesser
/// uncertainty.
Claims joined(Claims a, const Claims& b, const LabelVolume& before, const LabelVolume& scribbles);

/// The box round the bricks that two volumes do not share. Reads no voxel.
Box unsharedBox(const LabelVolume& a, const LabelVolume& b);
Box unsharedBox(const LabelLayers& a, const LabelLayers& b);

/// The memory that `volume` keeps alive beyond what `other` does.
std::int64_t unsharedBytes(const LabelVolume& volume, const LabelVolume& other);
std::int64_t unsharedBytes(const LabelLayers& layers, const LabelLayers& other);

}  // namespace limn
