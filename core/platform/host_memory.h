#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>

namespace limn {

/// The machine's RAM, or the tightest limit of this process's control groups if that is less.
/// `root` is where /proc and /sys are looked for.
std::int64_t usableHostMemory(const std::filesystem::path& root = "/");

/// Memory straight from the system, which releasePages() really hands back. Null if there is none.
std::byte* allocatePages(std::int64_t bytes) noexcept;
void releasePages(std::byte* memory, std::int64_t bytes) noexcept;

}  // namespace limn
