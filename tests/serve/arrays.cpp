#include "tests/serve/arrays.h"

#include <blosc2.h>

#include "core/io/arrays/chunk_codecs.h"
#include "core/io/byte_stream.h"
#include "core/serve/packed_array.h"

namespace limn::test {

std::string packed(std::span<const std::byte> voxels, const Size3& size, const std::string& type) {
    [[maybe_unused]] static const bool started = (blosc2_init(), true);
    blosc2_cparams parameters = BLOSC2_CPARAMS_DEFAULTS;
    parameters.compcode = BLOSC_ZSTD;
    parameters.clevel = 3;
    parameters.typesize = NumberType::named(type).value().width;
    blosc2_context* context = blosc2_create_cctx(parameters);
    std::string chunk(voxels.size() + BLOSC2_MAX_OVERHEAD, '\0');
    chunk.resize(blosc2_compress_ctx(context, voxels.data(), static_cast<std::int32_t>(voxels.size()),
                                     chunk.data(), static_cast<std::int32_t>(chunk.size())));
    blosc2_free_ctx(context);
    std::string array = std::string("NNIA\1\1\3") + static_cast<char>(type.size()) + type;
    for (const int axis : {2, 1, 0}) array += bytesOfNumber(size[axis]);
    return array + bytesOfNumber<std::uint32_t>(1) + bytesOfNumber(voxels.size()) +
           bytesOfNumber(chunk.size()) + chunk;
}

std::string packed(const Image& image) {
    return packed(image.bytes(), image.size(), NumberType::of(image.type()).name());
}

std::string zipped(std::span<const std::byte> bytes) {
    const ByteBuffer gzip = compressChunk(ChunkCodec::Gzip, bytes);
    return {reinterpret_cast<const char*>(gzip.data()), gzip.size()};
}

bool acceptsArray(std::string_view bytes) {
    static Compute compute(nullptr, {.ramBudget = MemoryLimit::bytes(16 * kMiB)});
    try {
        const serve::VoxelStream stream = serve::unpackArray(bytes);
        MemoryHold imageHold(compute), maskHold(compute);
        const auto image = serve::imageFrom(stream, Spacing{1, 1, 1}, imageHold);
        serve::maskFrom(stream, image->geometry().box(), image->geometry(), maskHold);
        return true;
    } catch (const InputError&) {
        return false;
    } catch (const NoRoomError&) {
        return false;
    }
}

std::vector<std::string> soundArrays() {
    std::vector<std::string> arrays;
    for (const std::string type : {"bool", "int16", "float16", "float32", "int64"}) {
        for (const Size3& size : {Size3{3, 1, 1}, Size3{16, 12, 9}}) {
            ByteBuffer bytes(size.count() * NumberType::named(type).value().width);
            arrays.push_back(packed(bytes, size, type));
            for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] = static_cast<std::byte>(i / 50 % 2);
            arrays.push_back(packed(bytes, size, type));
        }
    }
    return arrays;
}

}  // namespace limn::test
