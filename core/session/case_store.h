#pragma once

#include "core/io/open_study.h"
#include "core/session/folder_labels.h"
#include "core/session/loaded_study.h"
#include "core/session/output_guard.h"
#include "core/session/record_book.h"

namespace limn {

struct CaseToSave {
    Study study;
    WorkOrigin origin;
    Work work;
    /// From SettledWork. Only an unfinished case can do without.
    std::optional<LiveResult> result;
};

/// Saving would replace work or labels that this instance did not start from. Nothing was written.
class SaveConflict : public OutputError {
public:
    using OutputError::OutputError;
};

/// Approved is finished too.
enum class Finished : std::uint8_t { No, Yes, Approved };

/// The label set that a work list keeps in its folder. Nothing if no case has been saved yet. Throws
/// InputError.
std::optional<FolderLabels> readFolderLabels(const std::filesystem::path& folder);
/// Throws OutputError.
void writeFolderLabels(const std::filesystem::path& folder, const FolderLabels& labels);

/// Opens and saves the cases of a work list. docs/storage.md describes the files.
/// Calls that read throw InputError, and those that write OutputError.
class CaseStore {
public:
    /// The layout must outlive this.
    explicit CaseStore(const FolderLayout& layout);

    const RecordBook& records() const { return records_; }
    /// Those that are stored, or else those that the layout declares.
    FolderLabels labels() const;
    /// The regions that label files hold. There are none if the folder's labels were named before it had
    /// layers.
    Regions regionsFor(const LabelSet& folderLabels) const {
        return folderLabels.layerCount() > 1 ? layout_.declared.regions : Regions();
    }

    /// Whether the layout takes a file for anything else. Work may still list it, if that was once otherwise.
    bool isNoImage(const std::filesystem::path& file) const { return noImages_.contains(file); }
    /// What the frames of the list's first case with work or labels are, if it has several. Cases with
    /// neither follow that.
    std::optional<FramesAre> usualFramesAre(const Records& records) const;
    /// With the image that the case's saved work lies on as its study, and the series of that.
    std::pair<CaseFiles, StudyChoice> asSaved(CaseFiles files, const CaseRecord& record,
                                              std::optional<FramesAre> usual) const;
    /// The series and frame that were saved with the case, or else the largest series that its labels may lie
    /// on; with its other images.
    LoadedStudy openStudyOf(const CaseFiles& listed, const CaseRecord& record, std::optional<FramesAre> usual,
                            LoadedStudy::IfUnfit ifUnfit, const Progress& progress) const;
    /// Of all that openStudyOf() reads.
    std::optional<StudyStamp> stampOf(const CaseFiles& files, const std::stop_token& stop) const;
    /// Adds the first that the case has of its saved work, its final labels, supplied ones, and a proposal.
    void addWork(LoadedStudy& loaded, const CaseFiles& files, const CaseRecord& record,
                 const LabelSet& folderLabels, const Progress& progress) const;

    /// Needs the records' lock. Throws SaveConflict too. If it is cut off, the case is as it was, or in
    /// progress.
    Warnings save(const CaseFiles& files, const CaseToSave& toSave, Finished finished, Overwrite overwrite,
                  const Progress& progress) const;

private:
    bool holdsSameLabels(const CaseRecord& record, const CaseToSave& toSave, const Progress& progress) const;
    Warnings writeFinal(const CaseToSave& toSave, CaseRecord& record, const Progress& progress) const;

    const FolderLayout& layout_;
    RecordBook records_;
    std::set<std::filesystem::path> noImages_;
};

}  // namespace limn
