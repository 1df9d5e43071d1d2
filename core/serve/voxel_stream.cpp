#include "core/serve/voxel_stream.h"

#include <cstring>
#include <format>

#include "core/engine/proportions.h"
#include "core/io/text.h"
#include "core/serve/client.h"
#include "core/volume/voxel_source.h"

namespace limn::serve {

Size3 checkedSize(std::int64_t x, std::int64_t y, std::int64_t z) {
    constexpr std::int64_t kLongest = 1 << 19;
    if (std::min({x, y, z}) < 1 || std::max({x, y, z}) > kLongest)
        throw InputError(std::format("The array has {} voxels", sizeText({x, y, z})),
                         std::format("Send one with 1 to {} along each axis", kLongest));
    return {x, y, z};
}

Spacing checkedSpacing(std::span<const double> numbers) {
    constexpr double kLeast = 1e-12, kMost = 1e12, kMostRatio = 1e4;
    Spacing spacing{};
    if (numbers.size() == spacing.size())
        std::ranges::transform(numbers, spacing.begin(), [](double length) { return std::abs(length); });
    const auto [finest, coarsest] = std::ranges::minmax(spacing);
    if (!(finest >= kLeast && coarsest <= kMost && coarsest <= kMostRatio * finest))
        throw InputError("The spacing is not three lengths above zero, within 10,000 times each other",
                         "Correct the image's spacing or scale in the viewer");
    return spacing;
}

std::shared_ptr<const Image> imageFrom(const VoxelStream& stream, const std::optional<Spacing>& spacing,
                                       MemoryHold& hold) {
    const std::int64_t bytes = stream.size.count() * bytesOf(stream.type.scalarType());
    hold.requirePossible(stream.packedBytes + bytes + Client::bytesBesideImage(stream.size));
    hold.resize(bytes);
    Image image(Geometry::aligned(stream.size), stream.type.scalarType());
    std::byte* next = image.bytes().data();
    stream.inflate([&](ByteBuffer& piece) {
        stream.type.convert(piece);
        next = std::ranges::copy(piece, next).out;
    });
    return std::make_shared<const Image>(
        image.withGeometry(Geometry::aligned(stream.size, spacing ? *spacing : estimateProportions(image))));
}

Mask maskFrom(const VoxelStream& stream, const Box& box, const Geometry& image, MemoryHold& hold) {
    if (stream.size != box.size())
        throw InputError(std::format("Along x, y and z, the mask has {} voxels, and its place has {}",
                                     sizeText(stream.size), sizeText(box.size())),
                         "Send one of the image's size, or of its box's");
    constexpr std::int64_t kMostRuns = 1 << 22;
    Mask mask;
    std::int64_t offset = 0;
    const auto addNonZero = [&]<typename T>(const ByteBuffer& piece, T value) {
        for (std::size_t at = 0; at < piece.size(); at += sizeof value) {
            std::memcpy(&value, &piece[at], sizeof value);
            if (value == 0 || std::isnan(value)) continue;
            const Index3 voxel = box.indexAt(offset + static_cast<std::int64_t>(at / sizeof value));
            if (image.box().contains(voxel)) mask.add(voxel);
        }
    };
    stream.inflate([&](ByteBuffer& piece) {
        const std::int64_t count = std::ssize(piece) / stream.type.width;
        if (!holdsOnlyZeros(piece)) {
            // A growing vector takes up to three times its content.
            hold.resize(3 * std::int64_t{sizeof(Box)} * std::ssize(mask.runs()));
            stream.type.convert(piece);
            visitScalarType(stream.type.scalarType(), [&](auto zero) { addNonZero(piece, zero); });
            if (std::ssize(mask.runs()) > kMostRuns)
                throw InputError(std::format("The mask has more than {} separate rows of voxels", kMostRuns),
                                 "Send a mask of one structure, and not an image");
        }
        offset += count;
    });
    return mask;
}

Mask maskOfBox(const Box& box, MemoryHold& hold) {
    hold.resize(3 * std::int64_t{sizeof(Box)} * box.size().y * box.size().z);
    return Mask(box);
}

void forEachPiece(const Box& box, const std::function<void(const Box&)>& visit) {
    if (box.empty()) return;
    const Size3 size = box.size();
    const std::int64_t rows = std::max<std::int64_t>(1, VoxelStream::kPieceBytes / size.x);
    const std::int64_t slices = std::max<std::int64_t>(1, rows / size.y);
    for (std::int64_t z = box.low.z; z < box.high.z; z += slices) {
        for (std::int64_t y = box.low.y; y < box.high.y; y += rows)
            visit(box.intersected({{box.low.x, y, z}, {box.high.x, y + rows, z + slices}}));
    }
}

ByteBuffer flagsOf(const LabelVolume& labels, const Box& box) {
    ByteBuffer flags(box.count());
    for (const std::int64_t number : labels.heldBricks(box)) {
        const Box whole = labels.paddedBrickBox(number), part = whole.intersected(box);
        const Brick::Code* codes = labels.brick(number)->codes.data();
        forEachRow(part, [&](const Index3& row) {
            const Brick::Code* from = codes + whole.offsetOf(row);
            std::transform(from, from + part.size().x, &flags[box.offsetOf(row)],
                           [](Brick::Code code) { return std::byte{code != 0}; });
        });
    }
    return flags;
}

}  // namespace limn::serve
