#include "core/session/record_book.h"

#include <algorithm>
#include <map>
#include <utility>

#include "core/io/arrays/array_paths.h"
#include "core/io/atomic_file.h"
#include "core/io/byte_stream.h"
#include "core/io/encoding.h"
#include "core/io/folder_entries.h"
#include "core/io/open_volume.h"
#include "core/io/study_folder.h"
#include "core/io/text.h"
#include "core/platform/flush_to_disk.h"
#include "core/session/checksum.h"
#include "core/session/layout/folder_search.h"
#include "core/session/marker_files.h"

namespace limn {
namespace {

namespace fs = std::filesystem;
using Origin = RecordedLabels::Origin;

constexpr std::string_view kRecordFile = ".record.json";

/// A folder's label files, by the case that each is named after.
class FilesByName {
public:
    FilesByName(const fs::path& folder, const std::set<std::string>& cases) {
        for (const fs::path& file : labelFilesIn(folder)) {
            const std::string name = studyName(file);
            (cases.contains(name) ? exact_[name] : others_[lowered(name)]).push_back(file);
        }
    }

    /// Letter case counts only where it tells cases apart.
    std::vector<fs::path> of(const std::string& name) const {
        if (const auto found = exact_.find(name); found != exact_.end()) return found->second;
        const auto found = others_.find(lowered(name));
        return found == others_.end() ? std::vector<fs::path>() : found->second;
    }

    /// Those that are named after no case, or in other letters than a case's own file.
    std::vector<std::string> strays(const std::set<std::string>& cases) const {
        auto rest = others_;
        for (const std::string& name : cases) {
            if (!exact_.contains(name)) rest.erase(lowered(name));
        }
        std::vector<std::string> names;
        for (const auto& entry : rest) {
            for (const fs::path& file : entry.second) names.push_back(singleLine(file.filename().string()));
        }
        return names;
    }

private:
    std::map<std::string, std::vector<fs::path>> exact_, others_;
};

/// Of the voxels of FILE/NAME, since the rest of the file may be a large image.
std::uint32_t checksumOfArray(const fs::path& array, std::uint32_t checksum) try {
    const auto add = [&](int, std::int64_t, std::span<const std::byte> slice) {
        checksum = checksumOf(slice, checksum);
    };
    openVolume(array, {}, {}).reader->read(std::nullopt, add, {});
    return checksum;
} catch (const InputError&) {
    return checksum;  // reading the labels will say what is wrong
}

/// The files as they are now, with what is recorded of them if that still holds. `weighs` says whether the
/// checksum is needed.
RecordedLabels labelsNow(std::vector<LabelFile> files, Origin origin,
                         const std::optional<RecordedLabels>& recorded, bool weighs) {
    const std::uint32_t checksum = weighs ? checksumOf(files) : 0;
    RecordedLabels labels = weighs && recorded && recorded->checksum == checksum
                                ? *recorded
                                : RecordedLabels{.origin = origin, .checksum = checksum};
    std::error_code absent;
    if (labels.made.time == Signature().time)
        labels.made.time = std::chrono::floor<std::chrono::milliseconds>(
            std::chrono::file_clock::to_sys(fs::last_write_time(holderOf(files.front().path), absent)));
    labels.files = std::move(files);
    return labels;
}

/// Of several, the one that the record knows. Dates would not do, as copying changes them. A model's proposal
/// is no final labels wherever it lies, and is returned.
fs::path takeFinal(CaseRecord& record, std::vector<fs::path> files, bool weighs) {
    const std::optional<RecordedLabels> recorded = std::exchange(record.final, std::nullopt);

    const auto proposals = std::ranges::stable_partition(
        files, [&](const fs::path& file) { return makerOf(file) != MadeBy::Model; });
    fs::path proposal = proposals.empty() ? fs::path() : proposals.front();
    files.erase(proposals.begin(), proposals.end());
    if (files.empty()) return proposal;
    const std::uint32_t known = recorded ? recorded->checksum : (record.work ? record.work->base : 0);
    const auto chosen =
        files.size() == 1
            ? files.begin()
            : std::ranges::find(files, known, [](const fs::path& file) { return checksumOfFile(file); });
    if (chosen == files.end())
        throw InputError(files[0], "The case has final labels in " + files[1].filename().string() + " too",
                         "Remove those that are out of date");
    record.final = labelsNow({{*chosen}}, Origin::Supplied, recorded, weighs);
    files.erase(chosen);
    record.rivals = std::move(files);
    return proposal;
}

}  // namespace

struct RecordBook::Listing {
    explicit Listing(const RecordBook& book)
        : finals(book.finalFolder(), book.names_),
          proposals(book.layout_.folder / "labels/original", book.names_) {}

    FilesByName finals, proposals;
};

std::uint32_t checksumOf(const std::vector<LabelFile>& files) {
    std::uint32_t checksum = 0;
    for (const LabelFile& file : files)
        checksum = holderOf(file.path) == file.path ? checksumOfFile(file.path, checksum)
                                                    : checksumOfArray(file.path, checksum);
    return checksum;
}

void makeFolder(const fs::path& folder) {
    std::error_code cause;
    if (fs::is_directory(folder, cause)) return;
    if (folder.has_relative_path()) makeFolder(folder.parent_path());
    fs::create_directory(folder, cause);
    if (cause)
        throw OutputError(folder, cause.message(),
                          "Check the folder's permissions and free space, or export the labels elsewhere");
    flushFolder(folder.parent_path());
}

RecordBook::RecordBook(const FolderLayout& layout, Reader reader)
    : layout_(layout), reader_(std::move(reader)) {
    for (const CaseFiles& files : layout.cases) names_.insert(files.name);
}

Records RecordBook::readAll(const Records& earlier, const std::stop_token& stop) const {
    const Listing listing(*this);
    Records records;
    std::vector<std::string> rivals;
    for (const CaseFiles& files : layout_.cases) {
        throwIfStopped(stop);
        std::vector<fs::path> paths = listing.finals.of(files.name);
        std::ranges::move(listing.proposals.of(files.name), std::back_inserter(paths));
        paths.insert(paths.end(), {stemOf(files).concat(kRecordFile), workFileOf(files)});
        const std::size_t index = records.cases.size();
        const std::optional<StudyStamp>& stamp = records.stamps.emplace_back(StudyStamp::of(paths, stop));
        const bool holds = stamp && index < earlier.stamps.size() && stamp == earlier.stamps[index];
        records.cases.push_back(holds ? earlier.cases[index] : present(files, listing));
        for (const fs::path& file : records.cases.back().rivals)
            rivals.push_back(singleLine(file.filename().string()));
    }
    const std::string start =
        "These files in " + singleLine(reader_.finalFolder().string()) + " are passed over, as ";
    if (const std::vector<std::string> strays = listing.finals.strays(names_); !strays.empty())
        records.passedOver.push_back(start + "no case has their name: " + someOf(strays) + ".");
    if (!rivals.empty())
        records.passedOver.push_back(start + "their cases were saved with others: " + someOf(rivals) + ".");
    return records;
}

CaseRecord RecordBook::read(const CaseFiles& files) const {
    CaseRecord record = present(files, Listing(*this));
    if (record.problem) throw InputError(*record.problem);
    return record;
}

CaseRecord RecordBook::stored(const CaseFiles& files) const {
    const fs::path file = stemOf(files).concat(kRecordFile);
    if (!isThere(file)) return recordFromMarkers(stemOf(files), layout_.folder);
    try {
        return CaseRecord::parse(readText(file), layout_.folder);
    } catch (const std::exception& error) {
        throw InputError(
            file, std::string("The case's record cannot be read (") + error.what() + ")",
            "Mend the file, or remove it, which loses its flag, verdict and notes, and no label");
    }
}

CaseRecord RecordBook::present(const CaseFiles& files, const Listing& listing) const try {
    CaseRecord record = stored(files);
    if (!isThere(workFileOf(files))) record.work.reset();
    const bool weighs = record.work || record.final || record.verdict.review == Review::Approved;
    fs::path proposal = takeFinal(record, listing.finals.of(files.name), weighs);
    if (const auto names = layout_.declared.finalNames.find(toUtf8(files.name));
        names != layout_.declared.finalNames.end() && record.final && !record.isFinishedHere() &&
        reader_.name.empty())
        record.final->files[0].names = names->second;
    record.supplied = files.supplied.empty() || !reader_.name.empty()
                          ? std::nullopt
                          : std::optional(labelsNow(files.supplied, Origin::Supplied, record.supplied,
                                                    weighs && !record.final));
    const std::vector<fs::path> proposals = listing.proposals.of(files.name);
    if (proposal.empty()) proposal = proposals.empty() ? files.proposal : proposals[0];
    record.proposed = proposal.empty() || reader_.blind
                          ? std::nullopt
                          : std::optional(labelsNow({{proposal}}, Origin::Proposed, {}, false));

    // Work whose final labels have gone is all that is left of them.
    if (record.work && !record.final && (!record.supplied || record.supplied->checksum != record.work->base))
        record.unfinished = true;
    Verdict& verdict = record.verdict;
    if (verdict.labels == 0 && record.final) verdict.labels = record.final->checksum;
    if (verdict.review == Review::Approved &&
        (record.unfinished || !record.final || record.final->checksum != verdict.labels))
        verdict = {};
    return record;
} catch (const InputError& error) {
    return {.problem = error};
}

FileLock RecordBook::lock() const {
    makeFolder(layout_.folder / reader_.workFolder());
    return {layout_.folder / ".limn/lock", FileLock::Wait::Yes};
}

void RecordBook::write(const CaseFiles& files, CaseRecord record) const {
    for (std::optional<RecordedLabels>* set : {&record.final, &record.supplied, &record.proposed}) {
        if (*set && (*set)->checksum == 0) (*set)->checksum = checksumOf((*set)->files);
    }
    writeFileAtomically(stemOf(files).concat(kRecordFile), record.text(layout_.folder));
    // The record has taken their place, so any that stay do no harm.
    for (std::error_code ignored; const std::string_view ending : kMarkerFiles)
        fs::remove(stemOf(files).concat(ending), ignored);
}

CaseRecord RecordBook::change(const CaseFiles& files, const std::function<void(CaseRecord&)>& edit) const {
    const FileLock otherInstances = lock();
    CaseRecord record = read(files);
    edit(record);
    write(files, record);
    return record;
}

}  // namespace limn
