#include "core/platform/flush_to_disk.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <tuple>

namespace limn {

std::error_code flushToDisk(const std::filesystem::path& path) {
    const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return {errno, std::generic_category()};
    // Some file systems have nothing to flush to.
    const int cause =
        fsync(descriptor) == 0 || errno == EINVAL || errno == ENOTSUP || errno == ENOSYS ? 0 : errno;
    close(descriptor);
    return {cause, std::generic_category()};
}

void flushFolder(const std::filesystem::path& folder) {
    std::ignore = flushToDisk(folder);
}

}  // namespace limn
