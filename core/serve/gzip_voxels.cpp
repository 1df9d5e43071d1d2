#include "core/serve/gzip_voxels.h"

#include <zlib-ng.h>

#include <format>
#include <map>

#include "core/io/byte_stream.h"
#include "core/io/text.h"

namespace limn::serve {
namespace {

using ZlibEnd = std::unique_ptr<zng_stream, std::int32_t (*)(zng_stream*)>;

[[noreturn]] void refuseGzip(const Size3& size) {
    throw InputError(std::format("The file is not whole gzip of {} 32-bit floats", sizeText(size)),
                     "Send the voxels that the metadata describe");
}

/// Deflated blocks that refer to nothing before them, so that they can be joined in any order.
struct ZippedPiece {
    std::string bytes;
    std::uint32_t checksum = 0;
};

ZippedPiece zipPiece(zng_stream& state, const ByteBuffer& plain) {
    constexpr std::size_t kFlushBytes = 16;
    const auto* from = reinterpret_cast<const std::uint8_t*>(plain.data());
    std::string bytes(zng_deflateBound(&state, plain.size()) + kFlushBytes, '\0');
    state.next_in = from;
    state.avail_in = plain.size();
    state.next_out = reinterpret_cast<std::uint8_t*>(bytes.data());
    state.avail_out = bytes.size();
    if (zng_deflate(&state, Z_FULL_FLUSH) != Z_OK || state.avail_out == 0) throw std::bad_alloc();
    return {bytes.substr(0, bytes.size() - state.avail_out), zng_crc32_z(0, from, plain.size())};
}

}  // namespace

VoxelStream unzipVoxels(std::string_view zipped, const Size3& size) {
    constexpr std::int64_t kBestRatio = 1032;
    constexpr int kGzipOrZlib = MAX_WBITS + 32;
    VoxelStream stream{size, NumberType::of(ScalarType::Float32), std::ssize(zipped)};
    if (stream.bytes() / kBestRatio > std::ssize(zipped)) refuseGzip(size);
    stream.inflate = [zipped, size, bytes = stream.bytes()](const VoxelStream::Sink& sink) {
        zng_stream state{};
        if (zng_inflateInit2(&state, kGzipOrZlib) != Z_OK) throw std::bad_alloc();
        const ZlibEnd end(&state, zng_inflateEnd);
        const auto* const first = reinterpret_cast<const std::uint8_t*>(zipped.data());
        state.next_in = first;
        int status = Z_OK;
        // Returns how much of it stays unfilled.
        const auto fill = [&](ByteBuffer& piece) {
            state.next_out = reinterpret_cast<std::uint8_t*>(piece.data());
            state.avail_out = piece.size();
            while (status == Z_OK && state.avail_out > 0) {
                state.avail_in = std::min<std::size_t>(zipped.size() - (state.next_in - first), UINT32_MAX);
                status = zng_inflate(&state, Z_NO_FLUSH);
            }
            return state.avail_out;
        };
        ByteBuffer piece;
        for (std::int64_t left = bytes; left > 0; left -= VoxelStream::kPieceBytes) {
            piece.resize(std::min(left, VoxelStream::kPieceBytes));
            if (fill(piece) > 0) refuseGzip(size);
            sink(piece);
        }
        piece.resize(1);
        if (fill(piece) == 0 || status != Z_STREAM_END) refuseGzip(size);
    };
    return stream;
}

std::string zipLabels(const LabelVolume& labels, const Box& labelled) {
    using namespace std::string_view_literals;
    constexpr std::string_view kHeader = "\x1f\x8b\x08\0\0\0\0\0\0\xff"sv, kLastBlock = "\x03\0"sv;
    constexpr int kLevel = 2, kMemoryLevel = 8;
    zng_stream state{};
    if (zng_deflateInit2(&state, kLevel, Z_DEFLATED, -MAX_WBITS, kMemoryLevel, Z_DEFAULT_STRATEGY) != Z_OK)
        throw std::bad_alloc();
    const ZlibEnd end(&state, zng_deflateEnd);
    std::string zipped(kHeader);
    std::uint32_t checksum = 0;
    std::map<std::int64_t, ZippedPiece> zeros;
    const auto append = [&](const ZippedPiece& piece, std::int64_t count) {
        zipped += piece.bytes;
        checksum = zng_crc32_combine(checksum, piece.checksum, count);
    };
    forEachPiece(labels.box(), [&](const Box& part) {
        const std::int64_t count = part.count();
        if (part.overlaps(labelled)) return append(zipPiece(state, flagsOf(labels, part)), count);
        if (!zeros.contains(count)) zeros[count] = zipPiece(state, ByteBuffer(count));
        append(zeros[count], count);
    });
    zipped += kLastBlock;
    return zipped + bytesOfNumber(checksum) +
           bytesOfNumber(static_cast<std::uint32_t>(labels.size().count()));
}

}  // namespace limn::serve
