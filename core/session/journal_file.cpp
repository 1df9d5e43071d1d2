#include "core/session/journal_file.h"

#include <algorithm>
#include <cerrno>
#include <fstream>

#include "core/base/byte_size.h"
#include "core/io/atomic_file.h"
#include "core/platform/flush_to_disk.h"

namespace limn {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kWorkName = "work.limn", kLockName = "lock";
/// A journal is rewritten once it is this much more than twice its size when it last was.
constexpr std::uintmax_t kSlack = kMiB;

void check(const fs::path& path, const std::error_code& cause) {
    if (cause) throw OutputError(path, cause.message(), "Free some space, or check the folder's permissions");
}

/// The work goes first, so that half a removal offers nothing back.
void removeFolder(const fs::path& journal) {
    std::error_code cause;
    fs::remove(journal / kWorkName, cause);
    if (cause != std::errc::not_a_directory) check(journal, cause);
    fs::remove_all(journal, cause);
}

/// For a folder with no work, as a kill during the first write leaves it.
void removeIfAbandoned(const fs::path& journal) {
    std::error_code cause;
    const fs::file_time_type made = fs::last_write_time(journal / kLockName, cause);
    if (cause || fs::file_time_type::clock::now() - made < std::chrono::hours(1)) return;
    const FileLock lock(journal / kLockName, FileLock::Wait::No);
    if (!lock.heldByAnother() && !fs::exists(journal / kWorkName, cause) && !cause)
        fs::remove_all(journal, cause);
}

}  // namespace

JournalFile::JournalFile(fs::path journal, WorkOrigin origin)
    : journal_(std::move(journal)), header_{std::move(origin)} {}

void JournalFile::write(const Work& work, const std::optional<LiveResult>& result) {
    try {
        canAppend() ? append(written_->record(work, result)) : rewrite(work, result);
    } catch (...) {
        written_.reset();
        throw;
    }
}

void JournalFile::remove() {
    written_.reset();
    removeFolder(journal_);
    lock_.reset();
}

bool JournalFile::canAppend() const {
    std::error_code cause;
    return written_ && bytes_ < 2 * bytesWhenRewritten_ + kSlack &&
           fs::file_size(journal_ / kWorkName, cause) == bytes_;
}

void JournalFile::append(const std::string& record) {
    const fs::path file = journal_ / kWorkName;
    errno = 0;
    std::ofstream stream(file, std::ios::binary | std::ios::app);
    stream.write(record.data(), std::ssize(record));
    stream.close();
    if (!stream) check(file, {errno != 0 ? errno : EIO, std::generic_category()});
    check(file, flushToDisk(file));
    bytes_ += record.size();
}

void JournalFile::rewrite(const Work& work, const std::optional<LiveResult>& result) {
    std::error_code cause;
    const bool isNew = fs::create_directories(journal_, cause);
    check(journal_.parent_path(), cause);
    // It names the study, and often the patient. A disk that has no permissions is no reason to lose work.
    if (isNew) fs::permissions(journal_, fs::perms::owner_all, cause);
    if (isNew || !lock_) {
        lock_.emplace(journal_ / kLockName, FileLock::Wait::Yes);
        flushFolder(journal_.parent_path());
    }
    const std::string bytes = WorkEncoder::start(header_) + written_.emplace().record(work, result);
    writeFileAtomically(journal_ / kWorkName, bytes);
    bytes_ = bytesWhenRewritten_ = bytes.size();
}

bool Recoverable::belongsTo(const WorkOrigin& study) const {
    const bool samePlace = origin.study == study.study && origin.series == study.series &&
                           (origin.frame == study.frame || origin.timePoints > 1);
    return origin.geometry.size() == study.geometry.size() &&
           (samePlace || origin.checksum == study.checksum);
}

std::vector<Recoverable> findRecoverable(const fs::path& journalFolder) {
    std::vector<Recoverable> found;
    std::error_code cause;
    fs::permissions(journalFolder, fs::perms::owner_all, cause);
    for (fs::directory_iterator entry(journalFolder, cause), end; entry != end; entry.increment(cause)) {
        const fs::path& journal = entry->path();
        const fs::file_time_type written = fs::last_write_time(journal / kWorkName, cause);
        if (cause == std::errc::no_such_file_or_directory) removeIfAbandoned(journal);
        if (cause || FileLock(journal / kLockName, FileLock::Wait::No).heldByAnother()) continue;
        try {
            found.push_back({journal, readWorkHeader(journal / kWorkName).origin,
                             std::chrono::time_point_cast<std::chrono::system_clock::duration>(
                                 std::chrono::file_clock::to_sys(written))});
        } catch (const InputError&) {
            continue;  // It may be a newer version's, so it stays.
        }
    }
    std::ranges::sort(found, std::greater{}, &Recoverable::lastEdit);
    return found;
}

StoredWork readJournal(const fs::path& journal) {
    return readWork(journal / kWorkName);
}

void removeJournal(const fs::path& journal) {
    const FileLock lock(journal / kLockName, FileLock::Wait::No);
    if (!lock.heldByAnother()) removeFolder(journal);
}

}  // namespace limn
