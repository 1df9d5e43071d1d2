#pragma once

#include "core/edit/document.h"

namespace limn {

/// Tells which of a document's changes cost the user a stroke: each new edit of the scribbles or the labels.
/// Undo, redo, accepting and renaming are free.
class StrokeCounter {
public:
    explicit StrokeCounter(const Document& document) : document_(document) { catchUp(); }

    /// Call it with every change.
    bool isStroke(const Change& change) {
        const bool isNew = change.editFinished && document_.lastEdit() > newestEdit_;
        const bool accepted = document_.scribbles().allZero() && document_.work().labels == shown_;
        const bool stroke =
            isNew && !accepted && (document_.scribbles() != scribbles_ || document_.work().labels != labels_);
        if (!document_.inGesture()) catchUp();
        return stroke;
    }

private:
    void catchUp() {
        newestEdit_ = std::max(newestEdit_, document_.lastEdit());
        scribbles_ = document_.scribbles();
        labels_ = document_.work().labels;
        shown_ = document_.shown();
    }

    const Document& document_;
    std::uint64_t newestEdit_ = 0;
    LabelLayers scribbles_, labels_, shown_;
};

}  // namespace limn
