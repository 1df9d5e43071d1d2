#pragma once

#include <functional>

#include "core/session/case_store.h"

namespace limn {

/// Whether to leave out the cases that are flagged or in progress.
enum class OnlyDone : bool { No, Yes };

/// Reads a work list for a job on all its cases. It writes nothing. Calls throw InputError and Cancelled.
class ListReader {
public:
    explicit ListReader(const std::filesystem::path& folder, const Progress& progress = {})
        : ListReader(FolderLayout::read(folder, progress), progress) {}
    explicit ListReader(FolderLayout layout, const Progress& progress = {});
    ListReader(const ListReader&) = delete;
    ListReader& operator=(const ListReader&) = delete;

    const FolderLayout& layout() const { return layout_; }
    std::size_t size() const { return layout_.cases.size(); }
    const CaseStore& store() const { return store_; }
    const CaseRecord& recordOf(std::size_t index) const { return records_.cases.at(index); }
    std::pair<CaseFiles, StudyChoice> asSaved(std::size_t index) const {
        return store_.asSaved(layout_.cases.at(index), recordOf(index), usualFramesAre_);
    }
    bool isDone(std::size_t index) const { return recordOf(index).state() == CaseState::Done; }
    /// The folder's, with those of the cases that have been read.
    const LabelSet& labels() const { return labels_; }

    /// With the further images and the spacing that it was saved with. Its labels are of no use.
    LoadedStudy readImages(std::size_t index) const;
    /// The same, with the labels that the window would show as the accepted ones. They must be no bare
    /// proposal. Of several time points, the first that is drawn is open.
    LoadedStudy readLabelled(std::size_t index);

    /// Calls `use`. If the case is unfit or too large for that, it is passed over, and this returns false.
    bool attempt(std::size_t index, const std::function<void()>& use);
    /// A sentence for each such case, and for the folder's files that are not used.
    const Warnings& passedOver() const { return passedOver_; }

private:
    FolderLayout layout_;
    CaseStore store_;
    Records records_;
    std::optional<FramesAre> usualFramesAre_;
    LabelSet labels_;
    Warnings passedOver_;
};

}  // namespace limn
