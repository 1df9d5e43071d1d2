#pragma once

#include "core/refine/network/cell_grid.h"
#include "core/volume/geometry.h"

namespace limn {

/// A set of a grid's cells, such as the structure that one pass of the network found.
class CellShape {
public:
    /// The cells above `threshold` that are connected to a stroke. The strokes' own cells always count.
    CellShape(const CellGrid& grid, std::span<const float> scores, float threshold,
              std::span<const Scribble* const> strokes);

    /// The voxels that it covers.
    Box box() const { return grid_.voxelsOf(cells_); }
    /// In voxels from the corner of the study.
    GridPoint centre() const;
    /// Its size, in voxels.
    double voxels() const;
    /// `wanted`, with each wall that the shape presses against moved `share` of the grid's size beyond the
    /// grid's.
    Box pushedOut(Box wanted, double share) const;
    /// 1 within `margin` cells of the shape, 0 elsewhere.
    std::vector<std::uint8_t> mask(int margin) const;

private:
    CellGrid grid_;
    Runs runs_;
    Box cells_;
};

}  // namespace limn
