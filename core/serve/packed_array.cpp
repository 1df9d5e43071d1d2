#include "core/serve/packed_array.h"

#include <blosc2.h>

#include <format>
#include <mutex>

#include "core/io/byte_stream.h"
#include "core/io/text.h"

namespace limn::serve {
namespace {

constexpr std::string_view kArrayMagic = "NNIA";
constexpr std::uint8_t kArrayVersion = 1, kZstdCodec = 1, kLz4Codec = 2;
/// Blosc2 takes four times a block to inflate one, and chooses blocks of at most 4 MiB itself.
constexpr std::int32_t kLargestBlock = 8 * kMiB;

using BloscContext = std::unique_ptr<blosc2_context, decltype(&blosc2_free_ctx)>;

template <typename Parameters>
BloscContext contextOf(blosc2_context* (*create)(Parameters), Parameters parameters) {
    static std::once_flag started;
    std::call_once(started, blosc2_init);
    BloscContext context(create(parameters), blosc2_free_ctx);
    if (!context) throw std::bad_alloc();
    return context;
}

[[noreturn]] void refuseArray(const std::string& cause) {
    throw InputError("The array " + cause, "Send it as nninteractive-client does");
}

/// Takes fields from the front of some bytes.
struct ArrayFields {
    std::string_view take(std::uint64_t count) {
        if (count > rest.size()) refuseArray("is cut off");
        const std::string_view taken = rest.substr(0, count);
        rest.remove_prefix(count);
        return taken;
    }
    template <typename T>
    T number() {
        return numberAt<T>(take(sizeof(T)), 0);
    }

    std::string_view rest;
};

struct ArrayChunk {
    std::string_view packed;
    std::int32_t plainBytes = 0, blockBytes = 0;
};

/// Blosc2 looks for a plug-in, by running Python, when it meets a codec or filter that it does not know. And
/// one special kind of chunk stands for uninitialised memory. So only what the clients write is let through.
bool isPlainBlosc(std::string_view chunk) {
    constexpr int kExtendedHeader = BLOSC_DOSHUFFLE | BLOSC_DOBITSHUFFLE, kCodecShift = 5, kSpecialShift = 4;
    const auto byte = [&](int offset) { return numberAt<std::uint8_t>(chunk, offset); };
    for (int filter = 0; filter < BLOSC2_MAX_FILTERS; ++filter) {
        if (byte(BLOSC2_CHUNK_FILTER_CODES + filter) > BLOSC_BITSHUFFLE) return false;
    }
    const int flags = byte(BLOSC2_CHUNK_FLAGS), moreFlags = byte(BLOSC2_CHUNK_BLOSC2_FLAGS);
    return (flags & kExtendedHeader) == kExtendedHeader && flags >> kCodecShift <= BLOSC_ZSTD_FORMAT &&
           byte(BLOSC2_CHUNK_BLOSC2_FLAGS2) == 0 &&
           (moreFlags == 0 || moreFlags == BLOSC2_SPECIAL_ZERO << kSpecialShift);
}

ArrayChunk nextChunk(ArrayFields& fields, int width) {
    const auto plainBytes = fields.number<std::uint64_t>();
    ArrayChunk chunk{fields.take(fields.number<std::uint64_t>())};
    std::int32_t packedBytes = 0;
    if (chunk.packed.size() < BLOSC_EXTENDED_HEADER_LENGTH || !isPlainBlosc(chunk.packed) ||
        blosc2_cbuffer_sizes(chunk.packed.data(), &chunk.plainBytes, &packedBytes, &chunk.blockBytes) < 0 ||
        chunk.blockBytes < 1 || chunk.blockBytes > kLargestBlock)
        refuseArray("has a chunk that is not plain Blosc2");
    if (packedBytes != std::ssize(chunk.packed) || chunk.plainBytes < 1 ||
        plainBytes != static_cast<std::uint64_t>(chunk.plainBytes) || plainBytes % width != 0)
        refuseArray("has a chunk whose lengths disagree");
    return chunk;
}

void inflateChunk(const ArrayChunk& chunk, blosc2_context* context, const VoxelStream::Sink& sink) {
    // Whole blocks, so that none is inflated twice, and whole numbers of up to eight bytes.
    const std::int64_t blocks = std::max<std::int64_t>(1, VoxelStream::kPieceBytes / chunk.blockBytes);
    const std::int64_t step = (blocks * chunk.blockBytes + 7) / 8 * 8;
    ByteBuffer piece;
    for (std::int64_t start = 0; start < chunk.plainBytes; start += step) {
        const auto count = static_cast<std::int32_t>(std::min(step, chunk.plainBytes - start));
        piece.resize(count);
        if (blosc2_getitem_bytes_ctx(context, chunk.packed.data(),
                                     static_cast<std::int32_t>(chunk.packed.size()),
                                     static_cast<std::int32_t>(start), count, piece.data(), count) != count)
            refuseArray("has a damaged chunk");
        sink(piece);
    }
}

}  // namespace

VoxelStream unpackArray(std::string_view packed) {
    ArrayFields fields{packed};
    if (fields.take(kArrayMagic.size()) != kArrayMagic) refuseArray("does not begin with NNIA");
    if (const int version = fields.number<std::uint8_t>(); version != kArrayVersion)
        refuseArray(std::format("has version {}, and Limn knows only 1", version));
    if (const int codec = fields.number<std::uint8_t>(); codec != kZstdCodec && codec != kLz4Codec)
        refuseArray(std::format("has the unknown codec {}", codec));
    const int axes = fields.number<std::uint8_t>();
    const std::optional<NumberType> type = NumberType::named(fields.take(fields.number<std::uint8_t>()));
    if (!type) refuseArray("holds neither real numbers nor booleans");
    if (axes != 3 && axes != 4) refuseArray(std::format("has {} axes, and not 3 or 4", axes));
    if (const std::int64_t channels = axes == 4 ? fields.number<std::int64_t>() : 1; channels != 1)
        throw InputError(std::format("The image has {} channels", channels),
                         "Send the one that shows the structure");
    const auto z = fields.number<std::int64_t>(), y = fields.number<std::int64_t>();
    VoxelStream stream{checkedSize(fields.number<std::int64_t>(), y, z), *type, std::ssize(packed)};

    const auto chunks = fields.number<std::uint32_t>();
    stream.inflate = [first = fields, chunks, width = type->width](const VoxelStream::Sink& sink) {
        const BloscContext context = contextOf(blosc2_create_dctx, BLOSC2_DPARAMS_DEFAULTS);
        ArrayFields next = first;
        for (std::uint32_t i = 0; i < chunks; ++i) inflateChunk(nextChunk(next, width), context.get(), sink);
    };
    std::int64_t plainBytes = 0;
    for (std::uint32_t i = 0; i < chunks; ++i) plainBytes += nextChunk(fields, type->width).plainBytes;
    if (plainBytes != stream.bytes())
        refuseArray(std::format("has {} voxels, which take {} bytes, and its chunks hold {}",
                                sizeText(stream.size), stream.bytes(), plainBytes));
    if (!fields.rest.empty()) refuseArray("goes on after its last chunk");
    return stream;
}

std::string packArray(const LabelVolume& labels, const Box& box) {
    blosc2_cparams parameters = BLOSC2_CPARAMS_DEFAULTS;
    parameters.compcode = BLOSC_LZ4;
    parameters.typesize = 1;
    std::ranges::fill(parameters.filters, BLOSC_NOFILTER);
    const BloscContext context = contextOf(blosc2_create_cctx, parameters);

    std::string chunks, chunk;
    std::uint32_t count = 0;
    forEachPiece(box, [&](const Box& part) {
        const ByteBuffer flags = flagsOf(labels, part);
        chunk.resize(flags.size() + BLOSC2_MAX_OVERHEAD);
        const int size =
            blosc2_compress_ctx(context.get(), flags.data(), static_cast<std::int32_t>(flags.size()),
                                chunk.data(), static_cast<std::int32_t>(chunk.size()));
        if (size <= 0) throw std::bad_alloc();
        chunks += bytesOfNumber<std::uint64_t>(flags.size()) + bytesOfNumber<std::uint64_t>(size);
        chunks.append(chunk, 0, size);
        ++count;
    });
    const std::string type = NumberType{}.name();
    std::string packed(kArrayMagic);
    packed += {kArrayVersion, kLz4Codec, 3, static_cast<char>(type.size())};
    packed += type;
    for (const int axis : {2, 1, 0}) packed += bytesOfNumber(box.size()[axis]);
    return packed + bytesOfNumber(count) + chunks;
}

}  // namespace limn::serve
