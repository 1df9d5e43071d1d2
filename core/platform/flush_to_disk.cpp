#include "core/platform/flush_to_disk.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>

namespace limn {

std::error_code flushToDisk(const std::filesystem::path& path) {
    const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return {errno, std::generic_category()};
    // EINVAL: the file system has nothing to flush to.
    const int cause = fsync(descriptor) == 0 || errno == EINVAL ? 0 : errno;
    close(descriptor);
    return {cause, std::generic_category()};
}

}  // namespace limn
