#include "core/platform/host_memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <string>

namespace limn {
namespace {

/// The names differ between the two versions of control groups.
struct GroupFiles {
    const char *folder, *hardLimit, *throttle, *use, *activeCache, *inactiveCache;
};
constexpr GroupFiles kUnified{"sys/fs/cgroup",  "memory.max",  "memory.high",
                              "memory.current", "active_file", "inactive_file"};
constexpr GroupFiles kLegacy{"sys/fs/cgroup/memory",  "memory.limit_in_bytes", "memory.high",
                             "memory.usage_in_bytes", "total_active_file",     "total_inactive_file"};

std::int64_t numberIn(const std::filesystem::path& file, std::int64_t otherwise) {
    std::int64_t number = 0;
    return std::ifstream(file) >> number ? number : otherwise;
}

}  // namespace

std::int64_t HostMemory::budget(const MemoryLimit& limit, std::int64_t held) const {
    return std::min(limit.of(usable), held + spare / 4 * 3);
}

HostMemory hostMemory(const std::filesystem::path& root) {
    const std::int64_t installed = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    HostMemory memory{installed, INT64_MAX / 2};
    std::ifstream groups(root / "proc/self/cgroup");
    for (std::string line; std::getline(groups, line);) {  // "id:controllers:path"
        const bool unified = line.starts_with("0::");
        const std::size_t pathStart = line.find(":/");
        if (pathStart == std::string::npos || (!unified && line.find(":memory:") == std::string::npos))
            continue;
        const GroupFiles& files = unified ? kUnified : kLegacy;
        std::filesystem::path folder = root / files.folder;
        for (const auto& name : std::filesystem::path("." + line.substr(pathStart + 1))) {
            folder /= name;
            const std::int64_t limit = std::min(numberIn(folder / files.hardLimit, installed),
                                                numberIn(folder / files.throttle, installed));
            if (limit >= installed) continue;
            const std::int64_t cached = numberAfter(folder / "memory.stat", files.activeCache) +
                                        numberAfter(folder / "memory.stat", files.inactiveCache);
            memory.usable = std::min(memory.usable, limit);
            memory.spare =
                std::clamp<std::int64_t>(limit - numberIn(folder / files.use, 0) + cached, 0, memory.spare);
        }
    }
    return memory;
}

std::int64_t numberAfter(const std::filesystem::path& file, std::string_view word) {
    std::ifstream stream(file);
    for (std::string read; stream >> read && read != word;) continue;
    std::int64_t number = 0;
    stream >> number;
    return number;
}

std::byte* allocatePages(std::int64_t bytes) noexcept {
    void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) return nullptr;
    madvise(memory, bytes, MADV_HUGEPAGE);
    return static_cast<std::byte*>(memory);
}

void releasePages(std::byte* memory, std::int64_t bytes) noexcept {
    munmap(memory, bytes);
}

}  // namespace limn
