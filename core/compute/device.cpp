#include "core/compute/device.h"

#include <cstring>

#include "core/base/parallel.h"

namespace limn {
namespace {

void copyBytes(std::byte* to, const std::byte* from, std::int64_t count) {
    parallelFor(count, std::int64_t{1} << 20, [&](std::int64_t begin, std::int64_t end) {
        std::memcpy(to + begin, from + begin, end - begin);
    });
}

}  // namespace

void Device::uploadBytes(DeviceSpan<std::byte> to, std::span<const std::byte> from) {
    if (std::ssize(from) > to.size) throw std::out_of_range("an upload is larger than its buffer");
    const auto source = [&](std::int64_t offset, std::span<std::byte> chunk) {
        copyBytes(chunk.data(), from.data() + offset, std::ssize(chunk));
    };
    stream(to.part(0, std::ssize(from)), 1, source, Timing::InOrder);
}

void Device::downloadBytes(DeviceSpan<const std::byte> from, std::span<std::byte> to) {
    if (std::ssize(to) > from.size) throw std::out_of_range("a download is larger than its buffer");
    fetch(from.part(0, std::ssize(to)), 1, [&](std::int64_t offset, std::span<const std::byte> chunk) {
        copyBytes(to.data() + offset, chunk.data(), std::ssize(chunk));
    });
}

}  // namespace limn
