#include "core/platform/free_memory.h"

#include <malloc.h>

#include <algorithm>

#include "core/platform/host_memory.h"

namespace limn {

std::int64_t freeHostMemory() {
    return std::min(numberAfter("/proc/meminfo", "MemAvailable:") * kKiB, hostMemory().spare);
}

void returnFreedMemory() {
    malloc_trim(0);
}

}  // namespace limn
