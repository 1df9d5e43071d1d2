#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>

#include "core/base/byte_size.h"

namespace limn {

struct HostMemory {
    /// The machine's RAM, or the tightest limit of this process's control groups if that is less.
    std::int64_t usable = 0;
    /// How much more the groups can take before one is throttled or killed. Cached files count as room.
    std::int64_t spare = 0;

    /// What a job may use, if it can reuse `held` bytes. A quarter of the room is left for its results.
    std::int64_t budget(const MemoryLimit& limit, std::int64_t held) const;
};

/// As it is right now. `root` is where /proc and /sys are looked for.
HostMemory hostMemory(const std::filesystem::path& root = "/");

/// The number after a word in a file such as /proc/meminfo; 0 if there is none.
std::int64_t numberAfter(const std::filesystem::path& file, std::string_view word);

/// Memory straight from the system, which releasePages() really hands back. Null if there is none.
std::byte* allocatePages(std::int64_t bytes) noexcept;
void releasePages(std::byte* memory, std::int64_t bytes) noexcept;

}  // namespace limn
