#include "core/session/case_store.h"

#include <algorithm>
#include <set>

#include "core/io/atomic_file.h"
#include "core/io/byte_stream.h"
#include "core/io/case_images.h"
#include "core/io/export.h"
#include "core/io/folder_entries.h"
#include "core/io/import_labels.h"
#include "core/io/labels/name_matching.h"
#include "core/io/open_study.h"
#include "core/io/study_folder.h"
#include "core/platform/flush_to_disk.h"
#include "core/session/checksum.h"
#include "core/session/work_file.h"
#include "core/volume/overlap.h"

namespace limn {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kOwnFolder = ".limn", kCases = ".limn/cases", kLabelSet = ".limn/labels.json";
constexpr std::string_view kFinal = "labels/final";
constexpr std::string_view kWork = ".limn", kUnfinished = ".unfinished", kFlagged = ".flagged";
constexpr std::string_view kApproved = ".approved", kSentBack = ".sent-back", kNotes = ".notes.json";

void check(const fs::path& path, const std::error_code& cause) {
    if (cause)
        throw OutputError(path, cause.message(),
                          "Check the folder's permissions and free space, or export the labels elsewhere");
}

/// The journal goes once a case is saved, so the folders on the way must survive a power cut too.
void makeFolder(const fs::path& folder) {
    std::error_code cause;
    if (fs::is_directory(folder, cause)) return;
    if (folder.has_relative_path()) makeFolder(folder.parent_path());
    fs::create_directory(folder, cause);
    check(folder, cause);
    flushFolder(folder.parent_path());
}

template <typename NameOf>
std::set<std::string> namesIn(const fs::path& folder, const NameOf& nameOf) {
    std::set<std::string> names;
    std::error_code cause;
    for (fs::directory_iterator entry(folder, cause), end; entry != end; entry.increment(cause))
        names.insert(nameOf(entry->path()));
    return names;
}

/// The extension of `like`, if labels can be written that way.
std::string labelExtension(const fs::path& like) {
    for (const char* extension : {".seg.nrrd", ".nrrd", ".nii", ".mha"}) {
        if (like.string().ends_with(extension)) return extension;
    }
    return ".nii.gz";
}

/// The folder's labels, hidden and locked as the case had them, and those that only the case uses. What the
/// case has drawn keeps its layer and its image.
LabelSet labelsForCase(const LabelSet& folderLabels, const Work& work) {
    Census drawn = work.labels.census();
    drawn.merge(work.scribbles.census());
    const auto isObject = [&](const auto& entry) { return work.labelSet.isObject(entry.first); };
    if (std::ranges::any_of(drawn, isObject)) drawn[work.labelSet.objects()->id];
    LabelSet labels;
    for (LabelInfo label : folderLabels) {
        if (drawn.contains(label.id) && work.labelSet.isObject(label.id)) continue;
        const LabelInfo own = work.labelSet.describe(label.id);
        label.visible = own.visible;
        label.locked = own.locked;
        if (drawn.contains(label.id))
            std::tie(label.layer, label.evidence) = std::tie(own.layer, own.evidence);
        labels.put(std::move(label));
    }
    for (const LabelInfo& own : work.labelSet) {
        if (!labels.contains(own.id) && drawn.contains(own.id)) labels.put(own);
    }
    return labels;
}

Study openLargest(const CaseFiles& files, const StudyChoice& choice, const Progress& progress) {
    try {
        return openStudy(files.study, choice, progress);
    } catch (const SeriesChoiceNeeded&) {
        const std::vector<SeriesSummary> all = listSeries(files.study, Thumbnails::No, progress);
        const SeriesSummary& largest =
            *std::ranges::max_element(all, {}, [](const auto& series) { return series.size.count(); });
        Study study = openStudy(files.study, {largest.number}, progress);
        if (std::ranges::count(all, largest.frameOfReference, &SeriesSummary::frameOfReference) <
                std::ssize(all) ||
            largest.frameOfReference.empty())
            study.warnings.push_back(files.name +
                                     " has several series. The largest is open: " + largest.line() + ".");
        return study;
    }
}

}  // namespace

LabelSet readFolderLabels(const fs::path& folder) {
    return CaseStore(folder).labels().value_or(FolderLabels{}).labels;
}

std::vector<CaseMarks> CaseStore::marksOf(const std::vector<CaseFiles>& cases) const {
    const auto finals = namesIn(folder_ / kFinal, [](const fs::path& file) {
        return hasVolumeExtension(file) || file.extension() == ".dcm" ? studyName(file) : std::string();
    });
    const auto own = namesIn(folder_ / kCases, [](const fs::path& file) { return file.filename().string(); });
    std::vector<CaseMarks> marks;
    marks.reserve(cases.size());
    for (const CaseFiles& files : cases) {
        const auto has = [&](std::string_view extension) {
            return own.contains(files.name + std::string(extension));
        };
        const bool hasFinal = finals.contains(files.name),
                   unfinished = has(kUnfinished) || has(kSentBack) || (has(kWork) && !hasFinal);
        const Review approval = has(kApproved) && hasFinal && !unfinished ? Review::Approved : Review::None;
        marks.push_back(
            {hasFinal, unfinished, has(kFlagged), has(kWork), has(kSentBack) ? Review::SentBack : approval});
    }
    return marks;
}

std::pair<CaseFiles, StudyChoice> CaseStore::asSaved(CaseFiles files) const {
    const fs::path saved = fileOf(files.name, kWork);
    if (!isThere(saved)) return {std::move(files), StudyChoice()};
    const WorkOrigin origin = readWorkHeader(saved).origin;
    const fs::path grid = rebased(origin.study, origin.ticket.folder, folder_);
    if (const auto found = std::ranges::find(files.images, grid, &ImageSource::path);
        found != files.images.end()) {
        std::swap(files.study, found->path);
        std::swap(files.imageName, found->name);
    }
    return {std::move(files), StudyChoice{origin.series, origin.frame, origin.geometry.size()}};
}

bool CaseStore::finalIsOurs(const std::string& name) const {
    const std::optional<fs::path> file = findLabels(folder_, "final", name);
    if (!file || !isThere(fileOf(name, kWork))) return false;
    const WorkHeader header = readWorkHeader(fileOf(name, kWork));
    return header.finalIsOurs && header.finalChecksum == checksumOfFile(*file);
}

std::vector<ImageSource> CaseStore::savedImagesOf(const CaseFiles& files) const {
    const fs::path saved = fileOf(files.name, kWork);
    if (!isThere(saved)) return {};
    const StoredWork stored = readWork(saved);
    std::vector<ImageSource> sources;
    for (const CaseImage& image : stored.work.images) {
        sources.push_back(image.source);
        sources.back().path = rebased(image.source.path, stored.header.origin.ticket.folder, folder_);
    }
    return sources;
}

LoadedStudy CaseStore::openStudyOf(const CaseFiles& listed, const Progress& progress) const {
    const auto [files, choice] = asSaved(listed);
    Study study = openLargest(files, choice, progress.part(0, 0.5));
    const bool framesAreNamed = std::ssize(files.frameNames) == study.frameCount;
    study.imageName = framesAreNamed ? files.frameNames[study.frame - 1] : files.imageName;
    if (!files.images.empty() || files.study.parent_path().filename() == files.name) study.name = files.name;
    std::vector<ImageSource> companions = companionsOf(study, {progress.stop});
    // The layout has said which of the other files belong to the case.
    std::erase_if(companions, [&](const ImageSource& source) { return source.path != study.path; });
    for (ImageSource& source : companions) {
        if (framesAreNamed && source.series == study.series) source.name = files.frameNames[source.frame - 1];
    }
    LoadedStudy loaded = LoadedStudy::of(std::move(study));
    loaded.addCompanions(std::move(companions), progress.part(0.5, 0.7));
    loaded.addImages(files.images, LoadedStudy::IfUnfit::Warn, progress.part(0.7, 1));
    return loaded;
}

std::optional<StudyStamp> CaseStore::stampOf(const CaseFiles& files, const std::stop_token& stop) const {
    std::vector<fs::path> paths{files.study, fileOf(files.name, kWork)};
    std::ranges::transform(files.images, std::back_inserter(paths), &ImageSource::path);
    return StudyStamp::of(paths, stop);
}

void CaseStore::addWork(LoadedStudy& loaded, const CaseFiles& files, const LabelSet& folderLabels,
                        const Progress& progress) const {
    const fs::path saved = fileOf(files.name, kWork);
    loaded.origin.ticket = {folder_, files.name, checksumOfFile(saved), uniqueName()};
    const std::optional<fs::path> finalLabels = findLabels(folder_, "final", files.name);

    bool resumes = isThere(saved);
    if (resumes && finalLabels && readWorkHeader(saved).finalChecksum != checksumOfFile(*finalLabels)) {
        resumes = isThere(fileOf(files.name, kUnfinished));
        loaded.warnings.push_back(finalLabels->string() + ": Another program has changed it. " +
                                  (resumes ? "Your unfinished work is shown instead."
                                           : "Its labels are shown, without your strokes."));
    }
    if (resumes) {
        StoredWork stored = readWork(saved);
        const fs::path before = stored.header.origin.ticket.folder;
        loaded.resume(std::move(stored), before, folder_, progress);
    } else {
        const fs::path start =
            finalLabels ? *finalLabels
                        : findLabels(folder_, "original", files.name).value_or(files.suppliedLabels);
        loaded.work.labelSet = folderLabels;
        if (!start.empty()) loaded.addPrior(start, progress, regionsFor(folderLabels));
    }
    loaded.work.labelSet = labelsForCase(folderLabels, loaded.work);
    loaded.checkEvidence();
}

FileLock CaseStore::lock() const {
    makeFolder(folder_ / kCases);
    return {folder_ / kOwnFolder / "lock", FileLock::Wait::Yes};
}

Warnings CaseStore::save(const CaseToSave& toSave, Finished finished, Overwrite overwrite,
                         const Progress& progress) const {
    const CaseTicket& ticket = toSave.origin.ticket;
    const fs::path saved = fileOf(ticket.name, kWork);
    const WorkHeader before = isThere(saved) ? readWorkHeader(saved) : WorkHeader{};
    const std::optional<fs::path> finalLabels = findLabels(folder_, "final", ticket.name);
    WorkHeader header{toSave.origin, finalLabels ? checksumOfFile(*finalLabels) : 0};
    header.finalIsOurs = before.finalIsOurs && before.finalChecksum == header.finalChecksum;

    // Looking a done case over, and hiding or renaming labels on the way, leaves it done and its file alone.
    const bool rewritesOurs = finished == Finished::Yes && header.finalIsOurs;
    const bool unchanged = finalLabels && !rewritesOurs &&
                           holdsSameLabels(*finalLabels, header.finalIsOurs, toSave, {progress.stop});
    const bool writesFinal = finished == Finished::Yes && !unchanged;

    if (overwrite == Overwrite::No) {
        if (isThere(saved) && before.origin.ticket.editor != ticket.editor &&
            checksumOfFile(saved) != ticket.savedChecksum) {
            throw SaveConflict(ticket.name + " has been saved from another window since it was opened here",
                               "Replace that work, or export yours under another name");
        }
        if (writesFinal && finalLabels && !header.finalIsOurs) {
            throw SaveConflict(*finalLabels, "These labels were not made in Limn",
                               "Replace them, or export yours under another name");
        }
    }

    if (!unchanged) setMark(ticket.name, kApproved, false);
    Warnings warnings = writesFinal ? writeFinal(toSave, finalLabels, header, progress) : Warnings();
    const bool done = writesFinal || unchanged;
    if (!done) setMark(ticket.name, kUnfinished, true);
    // A coarse result is not kept, so that the case is refined in full when it is opened again.
    const bool coarse = toSave.result && toSave.result->coarse;
    writeFileAtomically(saved, encodeWork(header, toSave.work, coarse ? std::nullopt : toSave.result));
    if (done) setMark(ticket.name, kUnfinished, false);
    if (finished == Finished::Yes) setMark(ticket.name, kSentBack, false);
    return warnings;
}

bool CaseStore::holdsSameLabels(const fs::path& file, bool isOurs, const CaseToSave& toSave,
                                const Progress& progress) const {
    if (!toSave.result) return false;
    const LabelSet& labels = toSave.work.labelSet;
    try {
        ImportedLabels read = importLabels(file, toSave.study, progress);
        const Regions regions = read.names.empty() ? regionsFor(labels) : Regions();
        if (!isOurs) matchByName(read, labels, OtherName::GetsAnotherId);
        return toSave.result->labels == (regions.empty() ? repacked(read.voxels, labels)
                                                         : expandRegions(read.voxels[0], regions, labels));
    } catch (const InputError&) {
        return false;
    }
}

Warnings CaseStore::writeFinal(const CaseToSave& toSave, const std::optional<fs::path>& old,
                               WorkHeader& header, const Progress& progress) const {
    const LiveResult& result = toSave.result.value();
    const LabelSet& names = toSave.work.labelSet;
    const bool needsLayers = !regionsFor(names).empty() || Flattened(result.labels).overlapping > 0;
    const fs::path file = folder_ / kFinal /
                          (toSave.origin.ticket.name +
                           (needsLayers ? ".seg.nrrd" : labelExtension(old.value_or(toSave.study.path))));
    makeFolder(file.parent_path());
    Warnings warnings = exportLabels(file, toSave.study, result.labels, names, progress);
    // Other programs would go on reading the file that this one replaces.
    if (std::error_code ignored; needsLayers && old && *old != file) fs::remove(*old, ignored);
    if (result.coarse || toSave.work.labelsAreCoarse)
        warnings.push_back(file.string() + ": These labels are coarse, as memory was short.");
    header.finalChecksum = checksumOfFile(file);
    header.finalIsOurs = true;
    return warnings;
}

void CaseStore::setFlagged(const std::string& name, bool flagged) const {
    setMark(name, kFlagged, flagged);
}

void CaseStore::setReview(const std::string& name, Review review) const {
    setMark(name, kSentBack, review == Review::SentBack);
    setMark(name, kApproved, review == Review::Approved);
}

Notes CaseStore::notesOf(const std::string& name) const {
    const fs::path file = fileOf(name, kNotes);
    try {
        return isThere(file) ? parseNotes(readText(file)) : Notes();
    } catch (const std::exception& error) {
        throw InputError(file, std::string("The case's notes cannot be read (") + error.what() + ")",
                         "Mend the file, or remove it to go on without them");
    }
}

Notes CaseStore::changeNotes(const std::string& name, const std::function<void(Notes&)>& change) const {
    const FileLock otherInstances = lock();
    Notes notes = notesOf(name);
    change(notes);
    writeFileAtomically(fileOf(name, kNotes), formatNotes(notes));
    return notes;
}

std::optional<FolderLabels> CaseStore::labels() const {
    const fs::path file = folder_ / kLabelSet;
    if (!isThere(file)) return std::nullopt;
    try {
        return parseFolderLabels(readText(file));
    } catch (const std::exception& error) {
        throw InputError(file, std::string("The folder's label set cannot be read (") + error.what() + ")",
                         "Mend the file, or remove it to name the labels afresh");
    }
}

void CaseStore::saveLabels(const FolderLabels& labels) const {
    writeFileAtomically(folder_ / kLabelSet, formatFolderLabels(labels));
}

fs::path CaseStore::fileOf(const std::string& name, std::string_view extension) const {
    return folder_ / kCases / (name + std::string(extension));
}

void CaseStore::setMark(const std::string& name, std::string_view extension, bool present) const {
    const fs::path file = fileOf(name, extension);
    if (present == isThere(file)) return;
    if (present) {
        makeFolder(file.parent_path());
        writeFileAtomically(file, "");
    } else {
        std::error_code cause;
        fs::remove(file, cause);
        check(file, cause);
    }
}

}  // namespace limn
