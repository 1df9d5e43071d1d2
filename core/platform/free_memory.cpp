#include "core/platform/free_memory.h"

#include <fstream>
#include <string>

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
    return bytesIn("/proc/meminfo", "MemAvailable:");
}

}  // namespace limn
