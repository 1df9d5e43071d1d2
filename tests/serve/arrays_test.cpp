#include "tests/serve/arrays.h"

#include <doctest/doctest.h>

#include <random>

#include "core/serve/gzip_voxels.h"
#include "core/serve/packed_array.h"
#include "tests/support/phantom.h"

namespace limn::test {

TEST_CASE("an array's voxels arrive in their places, across pieces") {
    Compute compute;
    MemoryHold hold(compute);
    const Geometry grid = Geometry::aligned({101, 93, 57});
    const auto image = imageOf(grid, {{{30, 40, 20}, {9, 9, 9}}});
    const std::string array = packed(*image), gzip = zipped(image->bytes());
    for (const serve::VoxelStream& stream :
         {serve::unpackArray(array), serve::unzipVoxels(gzip, grid.size())})
        CHECK(std::ranges::equal(serve::imageFrom(stream, grid.spacing(), hold)->bytes(), image->bytes()));
}

TEST_CASE("labels that are packed come back as the same mask") {
    Compute compute;
    MemoryHold hold(compute);
    for (const Size3& size : {Size3{90, 80, 70}, Size3{700, 600, 1}}) {
        const Geometry grid = Geometry::aligned(size);
        const LabelVolume labels = labelsOf(size, {{{50, 45, 0}, {45, 500, 60}}});
        const Box box = labels.extentOf(1).box;
        const std::string array = serve::packArray(labels, box);
        std::vector<Label> voxels(size.count());
        const Mask mask = serve::maskFrom(serve::unpackArray(array), box, grid, hold);
        for (const Box& run : mask.runs()) std::fill_n(&voxels[size.offsetOf(run.low)], run.count(), 1);
        CHECK(LabelVolume(size, voxels) == labels);
    }
}

TEST_CASE("gzip of too few voxels, of too many, or with a wrong checksum is refused") {
    const std::vector<float> voxels(1000, 3);
    std::string gzip = zipped(std::as_bytes(std::span(voxels)));
    const auto read = [&](const Size3& size) { serve::unzipVoxels(gzip, size).inflate([](ByteBuffer&) {}); };
    CHECK_NOTHROW(read({10, 10, 10}));
    CHECK_THROWS_AS(read({10, 10, 11}), InputError);
    CHECK_THROWS_AS(read({10, 10, 9}), InputError);
    CHECK_THROWS_AS(serve::unzipVoxels(gzip, {9999, 9999, 9999}), InputError);
    gzip[gzip.size() - 6] ^= 1;
    CHECK_THROWS_AS(read({10, 10, 10}), InputError);
}

TEST_CASE("a chunk that asks for a plug-in, or for uninitialised memory, is refused") {
    const std::string sound = soundArrays()[3];
    const std::size_t chunk = 8 + std::string("bool").size() + 3 * sizeof(std::int64_t) + 4 + 16;
    REQUIRE(acceptsArray(sound));
    for (const auto& [offset, value] : {std::pair(2, 0xC5), {16, 33}, {21, 200}, {31, 0x40}, {31, 0x08}}) {
        std::string changed = sound;
        changed[chunk + offset] = static_cast<char>(value);
        CHECK_THROWS_WITH_AS(serve::unpackArray(changed), doctest::Contains("not plain Blosc2"), InputError);
    }
}

TEST_CASE("damaged arrays are read or refused, and cut ones are refused") {
    std::mt19937 random(24);
    int refused = 0;
    for (const std::string& sound : soundArrays()) {
        REQUIRE(acceptsArray(sound));
        for (std::size_t length = 0; length < sound.size(); ++length)
            REQUIRE(!acceptsArray(sound.substr(0, length)));
        for (int round = 0; round < 300; ++round) {
            std::string damaged = sound;
            for (int count = 0; count <= round % 3; ++count)
                damaged[random() % damaged.size()] = static_cast<char>(random());
            refused += acceptsArray(damaged) ? 0 : 1;
        }
    }
    CHECK(refused > 3000);
}

}  // namespace limn::test
