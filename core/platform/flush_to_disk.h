#pragma once

#include <filesystem>
#include <system_error>

namespace limn {

/// Waits until a file's content would survive a power cut.
[[nodiscard]] std::error_code flushToDisk(const std::filesystem::path& path);

/// The same for the names in a folder, where that can be done: network shares refuse it with all kinds of
/// errors.
void flushFolder(const std::filesystem::path& folder);

}  // namespace limn
