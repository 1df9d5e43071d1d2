#include "core/volume/voxel_source.h"

#include <cstring>
#include <stdexcept>

namespace limn {

bool holdsOnlyZeros(std::span<const std::byte> bytes) {
    return bytes.empty() ||
           (bytes[0] == std::byte{0} && std::memcmp(bytes.data(), bytes.data() + 1, bytes.size() - 1) == 0);
}

void copyCommonVoxels(const Box& fromBox, std::span<const std::byte> from, const Box& toBox,
                      std::span<std::byte> to, std::int64_t width) {
    if (std::ssize(from) != fromBox.count() * width || std::ssize(to) != toBox.count() * width)
        throw std::out_of_range("a box does not match its buffer");
    const Box common = fromBox.intersected(toBox);
    const std::int64_t rowBytes = common.size().x * width;
    forEachRow(common, [&](const Index3& row) {
        std::memcpy(&to[toBox.offsetOf(row) * width], &from[fromBox.offsetOf(row) * width], rowBytes);
    });
}

}  // namespace limn
