#pragma once

#include <functional>
#include <set>

#include "core/platform/file_lock.h"
#include "core/session/case_record.h"
#include "core/session/layout/folder_layout.h"
#include "core/session/study_stamp.h"

namespace limn {

/// The records of all the cases of a list, at one moment.
struct Records {
    /// As the layout lists them.
    std::vector<CaseRecord> cases;
    /// A sentence for each reason why files in labels/final/ are not used.
    Warnings passedOver;
    /// Of the files that each record rests on.
    std::vector<std::optional<StudyStamp>> stamps;
};

/// Keeps one reader's records of a work list's cases. A record is always read against the label files that
/// are there now, so it says nothing of labels that another program has replaced. Any thread may call it.
class RecordBook {
public:
    /// The layout must outlive this.
    RecordBook(const FolderLayout& layout, Reader reader);

    /// Writes nothing. A record that cannot be read has a problem. Those of `earlier` are taken where their
    /// files are unchanged.
    Records readAll(const Records& earlier = {}, const std::stop_token& stop = {}) const;
    /// Throws the record's problem.
    CaseRecord read(const CaseFiles& files) const;

    /// Keeps other instances from writing until it ends. Throws OutputError.
    FileLock lock() const;
    /// Needs the lock. Throws OutputError.
    void write(const CaseFiles& files, CaseRecord record) const;
    /// Takes the lock, and changes the record as it is on disk. Returns it. Throws InputError and
    /// OutputError.
    CaseRecord change(const CaseFiles& files, const std::function<void(CaseRecord&)>& edit) const;

    std::filesystem::path workFileOf(const CaseFiles& files) const { return stemOf(files).concat(".limn"); }
    std::filesystem::path finalFolder() const { return layout_.folder / reader_.finalFolder(); }

private:
    struct Listing;

    std::filesystem::path stemOf(const CaseFiles& files) const {
        return layout_.folder / reader_.workFolder() / files.name;
    }
    CaseRecord stored(const CaseFiles& files) const;
    CaseRecord present(const CaseFiles& files, const Listing& listing) const;

    const FolderLayout& layout_;
    Reader reader_;
    std::set<std::string> names_;
};

/// Of the files' bytes, one after another.
std::uint32_t checksumOf(const std::vector<LabelFile>& files);

/// With those on the way to it, and so that they survive a power cut. Throws OutputError.
void makeFolder(const std::filesystem::path& folder);

}  // namespace limn
