#pragma once

#include <filesystem>

namespace limn {

/// An advisory lock on a file, which is made if need be. It ends with this object, or with the process.
class FileLock {
public:
    enum class Wait : bool { No, Yes };

    FileLock(const std::filesystem::path& file, Wait wait);
    FileLock(const FileLock&) = delete;
    FileLock& operator=(const FileLock&) = delete;
    ~FileLock();

    /// Whether someone else has the lock. False too where the file cannot be made or has no locks: writing
    /// then gives the better error, or works.
    bool heldByAnother() const { return heldByAnother_; }

private:
    int descriptor_;
    bool heldByAnother_ = false;
};

}  // namespace limn
