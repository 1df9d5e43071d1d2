#pragma once

#include <chrono>

#include "core/platform/file_lock.h"
#include "core/session/work_file.h"

namespace limn {

/// One journal on disk: a folder of its own, locked for as long as it is being written.
class JournalFile {
public:
    /// Touches nothing yet.
    JournalFile(std::filesystem::path journal, WorkOrigin origin);

    /// Returns once the work would survive a power cut. Throws OutputError, and then the journal holds what
    /// it did before.
    void write(const Work& work, const std::optional<LiveResult>& result = {});
    /// Throws OutputError.
    void remove();

private:
    bool canAppend() const;
    void append(const std::string& record);
    void rewrite(const Work& work, const std::optional<LiveResult>& result);

    std::filesystem::path journal_;
    WorkHeader header_;
    std::optional<FileLock> lock_;
    /// Nothing unless it is known what the file holds.
    std::optional<WorkEncoder> written_;
    std::uintmax_t bytes_ = 0, bytesWhenRewritten_ = 0;
};

/// Unsaved work that an earlier run left behind.
struct Recoverable {
    std::filesystem::path journal;
    WorkOrigin origin;
    std::chrono::system_clock::time_point lastEdit;

    /// Whether the work was made on that study, even if it has moved since.
    bool belongsTo(const WorkOrigin& study) const;
};

/// The journals in a folder that no running instance holds, the newest first. Reads only their headers.
std::vector<Recoverable> findRecoverable(const std::filesystem::path& journalFolder);

/// Throws InputError.
StoredWork readJournal(const std::filesystem::path& journal);

/// Removes a journal, unless a running instance has it. Throws OutputError.
void removeJournal(const std::filesystem::path& journal);

}  // namespace limn
