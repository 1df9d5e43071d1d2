#include "core/platform/host_memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <string>

namespace limn {

std::int64_t usableHostMemory(const std::filesystem::path& root) {
    std::int64_t usable = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    std::ifstream groups(root / "proc/self/cgroup");
    for (std::string line; std::getline(groups, line);) {  // "id:controllers:path"
        const bool unified = line.starts_with("0::");
        const std::size_t pathStart = line.find(":/");
        if (pathStart == std::string::npos || (!unified && line.find(":memory:") == std::string::npos))
            continue;
        std::filesystem::path folder = root / (unified ? "sys/fs/cgroup" : "sys/fs/cgroup/memory");
        for (const auto& name : std::filesystem::path("." + line.substr(pathStart + 1))) {
            folder /= name;
            std::int64_t limit = 0;
            if (std::ifstream(folder / (unified ? "memory.max" : "memory.limit_in_bytes")) >> limit) {
                usable = std::min(usable, limit);
            }
        }
    }
    return usable;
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
