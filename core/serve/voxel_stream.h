#pragma once

#include <functional>
#include <span>

#include "core/edit/mask.h"
#include "core/engine/memory_hold.h"
#include "core/io/arrays/number_type.h"
#include "core/volume/image.h"
#include "core/volume/label_volume.h"

// Between a request's voxels and Limn's. They pass in small pieces, so a mask is never whole in memory.

namespace limn::serve {

/// Compressed voxels, with x fastest. The bytes that it was made from must outlive it.
struct VoxelStream {
    /// May change the piece, which holds whole numbers.
    using Sink = std::function<void(ByteBuffer&)>;
    static constexpr std::int64_t kPieceBytes = 256 * kKiB;

    std::int64_t bytes() const { return size.count() * type.width; }

    Size3 size;
    NumberType type;
    std::int64_t packedBytes = 0;
    /// Inflates exactly bytes(), or throws InputError.
    std::function<void(const Sink&)> inflate;
};

/// Throws InputError unless each length is from 1 to a limit that keeps all products of them countable.
Size3 checkedSize(std::int64_t x, std::int64_t y, std::int64_t z);
/// Ignores the signs, which some viewers use for flips. Throws InputError unless there are three usable
/// numbers.
Spacing checkedSpacing(std::span<const double> numbers);

// These take their memory in `hold` before they allocate it. They throw NoRoomError and InputError.

/// With no spacing, its proportions are estimated.
std::shared_ptr<const Image> imageFrom(const VoxelStream& stream, const std::optional<Spacing>& spacing,
                                       MemoryHold& hold);
/// The voxels that are not zero, of a stream that covers `box`. Parts outside the image are left out.
Mask maskFrom(const VoxelStream& stream, const Box& box, const Geometry& image, MemoryHold& hold);
Mask maskOfBox(const Box& box, MemoryHold& hold);

/// Calls visit(part) for small parts of a box, in memory order.
void forEachPiece(const Box& box, const std::function<void(const Box&)>& visit);
/// A byte for each voxel of a box: 1 where there is a label.
ByteBuffer flagsOf(const LabelVolume& labels, const Box& box);

}  // namespace limn::serve
