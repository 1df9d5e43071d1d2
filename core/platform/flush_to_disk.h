#pragma once

#include <filesystem>
#include <system_error>

namespace limn {

/// Waits until a file's content, or a folder's list of names, would survive a power cut.
[[nodiscard]] std::error_code flushToDisk(const std::filesystem::path& path);

}  // namespace limn
