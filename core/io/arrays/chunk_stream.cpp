#include "core/io/arrays/chunk_stream.h"

#include "core/base/checked.h"
#include "core/base/parallel.h"
#include "core/volume/stack.h"

namespace limn {
namespace {

/// The share of the RAM budget, as a divisor, and the most that is worth having.
constexpr std::int64_t kStreamShare = 8, kMostStreamBytes = std::int64_t{512} << 20;

/// Whole chunks that span a grain. Where the two grids do not meet, the grains on a block's border are filled
/// twice, so the block grows as far as there is room.
Size3 blockFor(const ChunkSupply& supply, const Size3& chunk, std::int64_t room) {
    Size3 block;
    for (int axis = 0; axis < 3; ++axis)
        block[axis] =
            divideRoundingUp(std::min(supply.grain[axis], supply.size[axis]), chunk[axis]) * chunk[axis];
    for (int round = 0; round < 4; ++round) {
        for (int axis = 0; axis < 3; ++axis) {
            if (block[axis] % supply.grain[axis] != 0 && block[axis] < supply.size[axis] &&
                2 * block.count() <= room)
                block[axis] *= 2;
        }
    }
    return block;
}

void cutInMemory(const ChunkSupply& supply, const Box& box, const Size3& chunk, const ChunkSink& sink,
                 const std::stop_token& stop) {
    const std::int64_t width = bytesOf(supply.type);
    ByteBuffer voxels(box.count() * width);
    supply.fill(box, voxels);
    const Box cells = cellsTouching(box, chunk);
    parallelEach(cells.count(), [&](std::int64_t i) {
        throwIfStopped(stop);
        ByteBuffer one(chunk.count() * width);
        copyCommonVoxels(box, voxels, boxOfCell(cells.indexAt(i), chunk), one, width);
        if (!holdsOnlyZeros(one)) sink(cells.indexAt(i), one);
    });
}

/// For a block that memory cannot hold, such as 64 large slices. A few grains at a time are cut up into a
/// scratch file, from which the chunks are then put together.
void cutOnDisk(const ChunkSupply& supply, const Box& box, const Size3& chunk, std::int64_t room,
               const std::filesystem::path& destination, const ChunkSink& sink, const std::stop_token& stop) {
    const std::int64_t width = bytesOf(supply.type);
    Size3 piece;
    for (int axis = 0; axis < 3; ++axis) piece[axis] = std::min(supply.grain[axis], supply.size[axis]);
    for (int axis = 0; axis < 3; ++axis) {
        while (piece[axis] < box.size()[axis] && 2 * piece.count() <= room) piece[axis] *= 2;
    }
    const PartPath path(destination);
    std::fstream scratch;
    if (const auto held = PartPath::holdTermination(); held)
        scratch.open(path.path(), std::ios::in | std::ios::out | std::ios::trunc | std::ios::binary);
    const auto check = [&](const std::ios& stream) {
        if (!stream)
            throw OutputError(destination, "A scratch file beside it cannot be written",
                              "Free some space, or choose another disk");
    };

    const Box cells = cellsTouching(box, chunk);
    std::vector<std::vector<std::pair<Box, std::int64_t>>> fragments(cells.count());
    ByteBuffer voxels, fragment;
    std::int64_t end = 0;
    forEachVoxel(cellsTouching(box, piece), [&](const Index3& place) {
        throwIfStopped(stop);
        const Box held = boxOfCell(place, piece).intersected(box);
        voxels.resize(held.count() * width);
        supply.fill(held, voxels);
        forEachVoxel(cellsTouching(held, chunk), [&](const Index3& cell) {
            const Box part = boxOfCell(cell, chunk).intersected(held);
            fragment.resize(part.count() * width);
            copyCommonVoxels(held, voxels, part, fragment, width);
            if (holdsOnlyZeros(fragment)) return;
            check(scratch.write(reinterpret_cast<const char*>(fragment.data()), std::ssize(fragment)));
            fragments[cells.offsetOf(cell)].emplace_back(part, end);
            end += std::ssize(fragment);
        });
    });
    check(scratch.flush());
    std::mutex reading;
    parallelEach(cells.count(), [&](std::int64_t i) {
        throwIfStopped(stop);
        if (fragments[i].empty()) return;
        ByteBuffer one(chunk.count() * width), bytes;
        for (const auto& [part, offset] : fragments[i]) {
            bytes.resize(part.count() * width);
            const std::scoped_lock lock(reading);
            check(scratch.seekg(offset).read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes)));
            copyCommonVoxels(part, bytes, boxOfCell(cells.indexAt(i), chunk), one, width);
        }
        sink(cells.indexAt(i), one);
    });
}

/// For each block of one layer of blocks, the box of its chunks that the parts touch.
std::vector<Box> usedBoxesIn(const Box& layer, const ChunkSupply& supply, const Size3& block,
                             const Size3& chunk) {
    std::map<std::pair<std::int64_t, std::int64_t>, Box> used;
    for (const Box& part : supply.parts) {
        if (part.high.z <= layer.low.z || part.low.z >= layer.high.z) continue;
        const Box chunks = voxelsOfCells(cellsTouching(part, chunk), chunk).intersected(layer);
        forEachVoxel(cellsTouching(chunks, block), [&](const Index3& place) {
            Box& box = used[{place.y, place.x}];
            box = box.united(chunks.intersected(boxOfCell(place, block)));
        });
    }
    std::vector<Box> boxes;
    boxes.reserve(used.size());
    for (const auto& entry : used) boxes.push_back(entry.second);
    return boxes;
}

}  // namespace

ChunkSupply ChunkSupply::of(const OutgoingVolume& volume, int frame) {
    const Image& image = *volume.study.image;
    ChunkSupply supply{
        image.size(), volume.type,
        [&volume, frame](const Box& box, std::span<std::byte> out) { volume.fillBox(frame, box, out); },
        volume.usedParts ? volume.usedParts(frame) : std::vector{Box::of(image.size())}};
    if (!volume.isLabels && image.stack()) supply.grain = image.stack()->finest().layout().chunk;
    return supply;
}

Size3 chunkToWrite(const Size3& size) {
    constexpr std::int64_t kEdge = 64;
    Size3 chunk;
    for (std::int64_t edge = kEdge; edge <= 8 * kEdge && 4 * chunk.count() <= kEdge * kEdge * kEdge;
         edge *= 2)
        chunk = {std::min(edge, size.x), std::min(edge, size.y), std::min(edge, size.z)};
    return chunk;
}

void streamChunks(const ChunkSupply& supply, const Size3& chunk, const std::filesystem::path& destination,
                  const ChunkSink& sink, const Progress& progress) {
    const std::int64_t bytes = std::min(ChunkCache::shared().ramBudget() / kStreamShare, kMostStreamBytes);
    const std::int64_t room = std::max(bytes / bytesOf(supply.type), chunk.count());
    const Size3 block = blockFor(supply, chunk, room);
    const std::int64_t atOnce =
        std::clamp<std::int64_t>(room / block.count(), 1, std::int64_t{16} * threadCount());
    const auto usedVoxelsIn = [&](const Box& box) {
        double voxels = 0;
        for (const Box& part : supply.parts) voxels += static_cast<double>(part.intersected(box).count());
        return voxels;
    };
    const double total = usedVoxelsIn(Box::of(supply.size));
    double done = 0;
    for (std::int64_t z = 0; z < supply.size.z; z += block.z) {
        const Box layer{{0, 0, z}, {supply.size.x, supply.size.y, std::min(z + block.z, supply.size.z)}};
        const std::vector<Box> boxes = usedBoxesIn(layer, supply, block, chunk);
        const double share = usedVoxelsIn(layer);
        for (std::int64_t first = 0; first < std::ssize(boxes); first += atOnce) {
            progress.report((done + share * static_cast<double>(first) / static_cast<double>(boxes.size())) /
                            total);
            parallelEach(std::min(atOnce, std::ssize(boxes) - first), [&](std::int64_t i) {
                const Box& box = boxes[first + i];
                box.count() <= room ? cutInMemory(supply, box, chunk, sink, progress.stop)
                                    : cutOnDisk(supply, box, chunk, room, destination, sink, progress.stop);
            });
        }
        done += share;
    }
}

}  // namespace limn
