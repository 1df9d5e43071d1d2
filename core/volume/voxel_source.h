#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <stop_token>
#include <vector>

#include "core/volume/geometry.h"
#include "core/volume/scalar_type.h"

namespace limn {

/// The cells of a grid of `cell` voxels, from voxel 0, that a box touches.
constexpr Box cellsTouching(const Box& box, const Size3& cell) {
    Box cells;
    for (int axis = 0; axis < 3 && !box.empty(); ++axis) {
        cells.low[axis] = box.low[axis] / cell[axis];
        cells.high[axis] = (box.high[axis] + cell[axis] - 1) / cell[axis];
    }
    return cells;
}

/// The voxels of one such cell, with what overhangs the volume.
constexpr Box boxOfCell(const Index3& place, const Size3& cell) {
    const Index3 low{place.x * cell.x, place.y * cell.y, place.z * cell.z};
    return {low, low + Index3{cell.x, cell.y, cell.z}};
}

/// The voxels of a box of such cells.
constexpr Box voxelsOfCells(const Box& cells, const Size3& cell) {
    return {boxOfCell(cells.low, cell).low, boxOfCell(cells.high, cell).low};
}

/// One frame's stored voxels at one resolution, of which any part can be read by itself.
class VoxelSource {
public:
    struct Layout {
        /// The voxels of a chunk that lie inside the volume.
        Box chunkBox(const Index3& place) const { return boxOfCell(place, chunk).intersected(Box::of(size)); }

        Size3 size;
        ScalarType type = ScalarType::UInt8;
        /// Reading is cheapest in whole chunks of this size, which start at voxel 0.
        Size3 chunk;
        /// How many voxels of the finest resolution one of these spans, along each axis.
        Spacing shrink{1, 1, 1};
    };

    explicit VoxelSource(const Layout& layout) : layout_(layout) {}
    virtual ~VoxelSource() = default;

    const Layout& layout() const { return layout_; }

    /// Fills `out` with a box inside the volume, x fastest. Several threads may call it at once. Throws
    /// InputError, which names the file or the chunk, for what is damaged or has gone: that is never zeros.
    virtual void read(const Box& box, std::span<std::byte> out) const = 0;

    /// Disjoint boxes outside which every stored value is zero. Reads no voxels. Throws InputError and
    /// Cancelled.
    virtual std::vector<Box> storedParts(const std::stop_token& /*stop*/) const {
        return {Box::of(layout_.size)};
    }

private:
    Layout layout_;
};

/// The resolutions of one frame, the finest first. They share a type, and the outer corner of voxel 0.
using Pyramid = std::vector<std::shared_ptr<const VoxelSource>>;

bool holdsOnlyZeros(std::span<const std::byte> bytes);

/// Copies the voxels that two boxes share, of `width` bytes each, between arrays that hold just those boxes.
void copyCommonVoxels(const Box& fromBox, std::span<const std::byte> from, const Box& toBox,
                      std::span<std::byte> to, std::int64_t width);

}  // namespace limn
