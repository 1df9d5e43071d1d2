#pragma once

#include "core/edit/document.h"
#include "core/edit/fences.h"
#include "core/engine/prompt.h"

namespace limn {

/// Limn's engine on one image: prompts go in, and labels come out. The window, the command line, the Python
/// package and the server all work through this, so the same prompts give the same labels in each.
/// Any number may share a Compute, and with it the devices and the budgets. One thread uses it at a time.
/// Calls throw Cancelled, BudgetError and InputError, and then leave it as it was.
class Labelling {
public:
    struct Start {
        std::shared_ptr<const Image> image;
        Work work = Work::blank(image->size());
        /// A model's scores, whose labels take the place of the work's. They are let go of once read.
        std::shared_ptr<const ClassScores> scores = {};
        /// An image for each of the work's frames, if that has several.
        std::shared_ptr<const ImagesInTime> inTime = {};
    };

    Labelling(Compute& compute, Start start, const std::stop_token& stop = {});
    /// For a window, which must not wait: its LiveRefinement runs the refiner, and nothing calls result().
    Labelling(std::unique_ptr<Document> document, CaseRefiner& refiner);

    /// One undo step, unless it changes no stroke. Returns the voxel that a loop or an area has marked as the
    /// structure's, if it encloses any.
    std::optional<Index3> add(const Prompt& prompt);
    /// Takes these labels in place of all work so far, for later prompts to mend. One undo step.
    void startFrom(const LabelLayers& labels);
    /// False if no step is left.
    bool undo();

    /// The labels that follow from the prompts. Refines, unless they are known. After a stop, the
    /// next call goes on from the last step that was finished.
    CaseResult result(const std::stop_token& stop = {});

    /// What the strokes, the labels, their undo steps and the remembered steps of refinement take.
    std::int64_t workBytes() const;
    /// Frees the last of those. The next result is the same, and takes longer.
    void forgetRefinement() { refiner_.forget(); }
    /// For all other edits.
    Document& document() { return *document_; }

private:
    std::unique_ptr<CaseRefiner> ownRefiner_;
    CaseRefiner& refiner_;
    std::unique_ptr<Document> document_;
    Fences fences_;
    /// Of the last refinement, and of reading the scores until one follows.
    std::optional<RefineReport> report_, scoresReport_;
};

}  // namespace limn
