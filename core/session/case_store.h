#pragma once

#include "core/io/open_study.h"
#include "core/platform/file_lock.h"
#include "core/session/folder_labels.h"
#include "core/session/folder_layout.h"
#include "core/session/loaded_study.h"
#include "core/session/notes.h"
#include "core/session/study_stamp.h"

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

/// The label set that a work list keeps in a folder; empty if there is none. Throws InputError.
LabelSet readFolderLabels(const std::filesystem::path& folder);

enum class Finished : bool { No, Yes };
enum class Overwrite : bool { No, Yes };

/// A case that was sent back is unfinished until it is marked done again. An approval lasts until the labels
/// change.
enum class Review : std::uint8_t { None, Approved, SentBack };

struct CaseMarks {
    bool hasFinal = false, unfinished = false, flagged = false, hasSavedWork = false;
    Review review = Review::None;
};

/// The files that a work list keeps in its folder, which docs/storage.md describes.
/// Calls that read throw InputError, and those that write OutputError.
class CaseStore {
public:
    explicit CaseStore(std::filesystem::path folder, Regions regions = {})
        : folder_(std::move(folder)), regions_(std::move(regions)) {}

    /// Lists two folders, and opens no file.
    std::vector<CaseMarks> marksOf(const std::vector<CaseFiles>& cases) const;

    /// With the image that the case's saved work lies on as its study, and the series of that.
    std::pair<CaseFiles, StudyChoice> asSaved(CaseFiles files) const;
    /// Whether the case's final labels are as Limn wrote them, and so have the folder's ids.
    bool finalIsOurs(const std::string& name) const;
    /// The images that the case was saved with.
    std::vector<ImageSource> savedImagesOf(const CaseFiles& files) const;
    /// The regions that label files hold. There are none if the folder's labels were named before it had
    /// layers.
    Regions regionsFor(const LabelSet& folderLabels) const {
        return folderLabels.layerCount() > 1 ? regions_ : Regions();
    }

    /// The series and frame that were saved with the case, or else its largest series; with its other images.
    LoadedStudy openStudyOf(const CaseFiles& listed, const Progress& progress) const;
    /// Of all that openStudyOf() reads.
    std::optional<StudyStamp> stampOf(const CaseFiles& files, const std::stop_token& stop) const;
    /// Adds the case's saved work, or else the labels that it starts from.
    void addWork(LoadedStudy& loaded, const CaseFiles& files, const LabelSet& folderLabels,
                 const Progress& progress) const;

    /// Keeps other instances from saving until it ends. Hold it for save() and saveLabels().
    FileLock lock() const;
    /// Throws SaveConflict too.
    Warnings save(const CaseToSave& toSave, Finished finished, Overwrite overwrite,
                  const Progress& progress) const;
    void setFlagged(const std::string& name, bool flagged) const;
    void setReview(const std::string& name, Review review) const;
    Notes notesOf(const std::string& name) const;
    /// Changes the notes as they are on disk, and returns them. It takes the lock.
    Notes changeNotes(const std::string& name, const std::function<void(Notes&)>& change) const;

    /// Nothing if no case has been saved yet.
    std::optional<FolderLabels> labels() const;
    void saveLabels(const FolderLabels& labels) const;

private:
    bool holdsSameLabels(const std::filesystem::path& file, bool isOurs, const CaseToSave& toSave,
                         const Progress& progress) const;
    Warnings writeFinal(const CaseToSave& toSave, const std::optional<std::filesystem::path>& old,
                        WorkHeader& header, const Progress& progress) const;
    std::filesystem::path fileOf(const std::string& name, std::string_view extension) const;
    void setMark(const std::string& name, std::string_view extension, bool present) const;

    std::filesystem::path folder_;
    Regions regions_;
};

}  // namespace limn
