#pragma once

#include <future>
#include <mutex>
#include <thread>

#include "core/session/folder_layout.h"
#include "core/session/loaded_study.h"

namespace limn {

enum class CaseState : std::uint8_t { New, InProgress, Done, Flagged };

struct CaseStatus {
    CaseState state = CaseState::New;
    /// Why the case would not open when it was last tried; empty if it did.
    std::string problem;
};

/// Saving would replace work or labels that this instance did not start from. Nothing was written.
class SaveConflict : public OutputError {
public:
    using OutputError::OutputError;
};

/// The label set that a work list keeps in a folder; empty if there is none. Throws InputError.
LabelSet readFolderLabels(const std::filesystem::path& folder);

/// The cases of a folder, and the work saved on them. Any thread may call it.
class WorkList {
public:
    enum class Finished : bool { No, Yes };
    enum class Overwrite : bool { No, Yes };

    /// Writes nothing. Throws InputError.
    explicit WorkList(FolderLayout layout);

    const FolderLayout& layout() const { return layout_; }
    std::size_t size() const { return layout_.cases.size(); }
    CaseStatus status(std::size_t index) const;
    std::size_t count(CaseState state) const;
    /// The case that work with this origin belongs to.
    std::optional<std::size_t> indexOf(const WorkOrigin& origin) const;
    /// The next case that is new or in progress and has no problem, round the end of the list, but not
    /// `after` itself; without `after`, the first.
    std::optional<std::size_t> nextToDo(std::optional<std::size_t> after = {}) const;

    /// Opens a case with the folder's label set and the first there is of: its saved work, labels/final/,
    /// labels/original/, the data set's own labels. Throws InputError, and then marks the case; Cancelled.
    LoadedStudy load(std::size_t index, const Progress& progress = {});
    /// Starts reading a case's study in the background, in place of any other, so that load() is quick.
    void preload(std::size_t index);

    /// Saves the work with its strokes, and the label set for the folder. A finished case also gets its
    /// labels in labels/final/. Throws SaveConflict, OutputError and Cancelled.
    Warnings save(const Study& study, const WorkOrigin& origin, const SettledWork& settled, Finished finished,
                  Overwrite overwrite = Overwrite::No, const Progress& progress = {});
    /// Throws OutputError.
    void setFlagged(std::size_t index, bool flagged);

private:
    struct Marks {
        bool hasFinal = false, unfinished = false, flagged = false;
        std::string problem;

        CaseState state() const;
    };
    struct Preload {
        std::size_t index = 0;
        std::future<LoadedStudy> study;
        std::jthread thread;
    };

    LoadedStudy loadStudy(std::size_t index, const Progress& progress);
    void addWork(LoadedStudy& loaded, const CaseFiles& files, const Progress& progress) const;

    FolderLayout layout_;
    mutable std::mutex mutex_;
    std::vector<Marks> marks_;
    std::optional<Preload> preload_;
};

}  // namespace limn
