#pragma once

#include "core/learn/lesson.h"
#include "core/learn/model.h"
#include "core/session/case_store.h"

namespace limn {

/// Reads a work list's cases for learning and prediction. It writes nothing. Calls throw InputError and
/// Cancelled.
class ListReader {
public:
    explicit ListReader(const std::filesystem::path& folder, const Progress& progress = {});

    const FolderLayout& layout() const { return layout_; }
    const CaseMarks& marksOf(std::size_t index) const { return marks_.at(index); }
    /// It has final labels, and is neither flagged nor in progress.
    bool isDone(std::size_t index) const;
    /// When the final labels of each done case were written.
    std::map<std::size_t, std::filesystem::file_time_type> finishedTimes() const;
    /// The folder's, with those of the cases that have been read.
    const LabelSet& labels() const { return labels_; }

    /// With the further images and the spacing that it was saved with. Its labels are of no use.
    LoadedStudy readImages(std::size_t index) const;
    /// The same for a done case, with its final labels as the accepted ones.
    LoadedStudy readFinished(std::size_t index);

private:
    FolderLayout layout_;
    CaseStore store_;
    std::vector<CaseMarks> marks_;
    LabelSet labels_;
};

struct ObjectChoice {
    /// Whether to take all ids for objects, although the list has no kind of object.
    bool allIds = false;
    /// The box in which each case is finished.
    std::optional<Box> region;
};

/// If the list has a kind of object, the course is of that alone. A single case counts as finished only in
/// the box round its objects. The done cases, the newest first, and the others' images. A case that cannot be
/// used is passed over with a warning. The reader and the warnings must outlive the course. Throws InputError
/// if no case is done.
Course courseOf(ListReader& reader, const std::optional<Model>& start, Warnings& warnings,
                const ObjectChoice& objects = {});

}  // namespace limn
