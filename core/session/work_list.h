#pragma once

#include <deque>
#include <future>
#include <mutex>
#include <thread>

#include "core/session/case_store.h"

namespace limn {

struct CaseStatus {
    CaseState state = CaseState::New;
    /// Why the case would not open when it was last tried; empty if it did.
    std::string problem;
    Review review = Review::None;
};

/// The cases of a folder, and the work saved on them. Any thread may call it.
class WorkList {
public:
    /// Writes nothing. Throws InputError if the folder's label set cannot be read.
    explicit WorkList(FolderLayout layout);

    const FolderLayout& layout() const { return layout_; }
    std::size_t size() const { return layout_.cases.size(); }
    CaseStatus status(std::size_t index) const;
    /// As it was last read.
    CaseRecord record(std::size_t index) const;
    /// A sentence for each reason why files of the folder are not used.
    Warnings passedOver() const;
    std::size_t count(CaseState state) const;
    /// Whether a case had been saved with the label, when one was last opened or saved.
    bool isUsed(Label id) const;
    /// The case that work with this origin belongs to.
    std::optional<std::size_t> indexOf(const WorkOrigin& origin) const;
    /// The next case that is neither done nor flagged, and has no problem, round the end of the list, but not
    /// `after` itself; without `after`, the first. With priorities, the one that has the highest.
    std::optional<std::size_t> nextToDo(std::optional<std::size_t> after = {}) const;
    /// One for each case, or none.
    void setPriorities(std::vector<double> priorities);
    /// 0 if there are none.
    double priorityOf(std::size_t index) const;

    /// Opens a case with the folder's label set and the first there is of: its saved work, its final labels,
    /// supplied ones, a proposal. Throws InputError, and then marks the case; Cancelled.
    LoadedStudy load(std::size_t index, const Progress& progress = {});
    /// Starts reading a case's study in the background, if memory allows, so that load() is quick
    /// unless its files change meanwhile.
    /// It first stops the reading of any other, and may wait for that.
    void preload(std::size_t index);

    /// Returns once that reading has ended.
    void awaitPreload() const;
    /// Saves the work with its strokes, and the label set for the folder. A finished case also gets its
    /// labels in the reader's final folder. Throws SaveConflict, OutputError and Cancelled.
    Warnings save(const CaseToSave& toSave, Finished finished, Overwrite overwrite = Overwrite::No,
                  const Progress& progress = {});
    // These throw InputError and OutputError.
    void setFlagged(std::size_t index, bool flagged);
    void sendBack(std::size_t index);
    /// Changes the notes as they are on disk, and returns them. With no change, it only reads them.
    Notes changeNotes(std::size_t index, const std::function<void(Notes&)>& change = {});

private:
    struct ReadAhead {
        StudyStamp stamp;
        std::optional<FramesAre> usual;
        LoadedStudy study;
    };
    struct Preload {
        std::size_t index = 0;
        std::shared_future<std::optional<ReadAhead>> read;
        std::jthread thread;
    };

    /// Of all cases, so that those which other instances have done are passed over.
    void readRecords();
    std::optional<FramesAre> usualFramesAre() const;
    std::optional<EditorLabels> labelsOf(const std::string& editor) const;
    void remember(const std::string& editor, EditorLabels labels);
    std::optional<LoadedStudy> takePreloaded(std::size_t index, const Progress& progress);

    FolderLayout layout_;
    CaseStore store_;
    std::mutex readingRecords_;
    /// Guards the rest, and is never held while the disk is waited for.
    mutable std::mutex mutex_;
    Records records_;
    std::vector<std::string> problems_;
    std::vector<double> priorities_;
    std::set<Label> used_;
    /// The last few, by their names.
    std::deque<std::pair<std::string, EditorLabels>> editors_;
    std::optional<Preload> preload_;
};

}  // namespace limn
