#pragma once

#include <filesystem>
#include <mutex>

namespace limn {

/// The hidden name under which a file or a folder is written, beside its destination. Whatever has that name
/// is removed when this ends. The first in a folder clears away those that killed programs left there.
class PartPath {
public:
    explicit PartPath(const std::filesystem::path& destination);
    ~PartPath();
    PartPath(const PartPath&) = delete;
    PartPath& operator=(const PartPath&) = delete;

    const std::filesystem::path& path() const { return path_; }

    /// Puts termination off while parts are being created or renamed.
    [[nodiscard]] static std::unique_lock<std::mutex> holdTermination();
    /// From now on, Ctrl+C and SIGTERM remove all parts. A program calls it once.
    static void removeOnTermination();

private:
    std::filesystem::path path_;
};

}  // namespace limn
