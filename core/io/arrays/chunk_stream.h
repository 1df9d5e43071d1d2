#pragma once

#include "core/io/arrays/number_type.h"
#include "core/io/volumes/volume_writer.h"

// Cuts a volume of any size into the chunks that are written, within a share of the RAM budget.

namespace limn {

/// One frame on its way into chunks.
struct ChunkSupply {
    static ChunkSupply of(const OutgoingVolume& volume, int frame);

    Size3 size;
    ScalarType type = ScalarType::UInt8;
    /// Several threads call it at once.
    std::function<void(const Box& box, std::span<std::byte> out)> fill;
    /// Outside these, all is zero. They may overlap.
    std::vector<Box> parts;
    /// To fill any of such a cell costs as much as to fill all of it.
    Size3 grain{1, 1, 1};
};

/// 64×64×64, or wider for a thin volume.
Size3 chunkToWrite(const Size3& size);

/// Takes a whole chunk, with zeros where it overhangs the volume. Several threads call it at once.
using ChunkSink = std::function<void(const Index3& cell, std::span<const std::byte> voxels)>;

/// Hands over each chunk that is not all zero. It may use a scratch file beside `destination`. Throws
/// OutputError, Cancelled, and what `fill` and `sink` throw.
void streamChunks(const ChunkSupply& supply, const Size3& chunk, const std::filesystem::path& destination,
                  const ChunkSink& sink, const Progress& progress);

}  // namespace limn
