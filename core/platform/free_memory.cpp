#include "core/platform/free_memory.h"

#include <algorithm>
#include <fstream>
#include <string>

#include "core/platform/host_memory.h"

namespace limn {
namespace {

/// From a line such as "MemAvailable: 1234 kB"; 0 if there is none.
std::int64_t bytesIn(const char* file, std::string_view key) {
    std::ifstream stream(file);
    std::string word;
    while (stream >> word && word != key) {
    }
    std::int64_t kibibytes = 0;
    stream >> kibibytes;
    return kibibytes * 1024;
}

}  // namespace

std::int64_t freeHostMemory() {
    return std::min(bytesIn("/proc/meminfo", "MemAvailable:"),
                    usableHostMemory() - bytesIn("/proc/self/status", "VmRSS:"));
}

}  // namespace limn
