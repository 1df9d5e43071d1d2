#pragma once

#include <functional>
#include <vector>

#include "core/volume/index.h"

namespace limn {

/// A box cut into tiles along the borders of a LabelVolume's bricks.
struct Tiling {
    Box box;
    Index3 halo;
    /// The most bricks along each side of a tile's core.
    Size3 bricks;

    /// The tiling whose largest tile fits(), by cutting the longest side again and again. If none does,
    /// the finest.
    static Tiling plan(const Box& box, const Index3& halo, const std::function<bool(const Tiling&)>& fits);

    bool whole() const;
    /// They cover the box, and do not overlap.
    std::vector<Box> cores() const;
    Box withHalo(const Box& core) const { return core.grown(halo).intersected(box); }
    /// No tile, with its halo, is larger along any side.
    Size3 largest() const;
};

/// The bricks that a box touches, by their places in the grid of bricks.
Box bricksCovering(const Box& box);

}  // namespace limn
