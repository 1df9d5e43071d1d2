#pragma once

#include "core/base/progress.h"
#include "core/edit/document.h"
#include "core/io/study.h"
#include "core/session/work_origin.h"

namespace limn {

/// A study with the work to start from. It is made on a background thread, and becomes a Session.
struct LoadedStudy {
    /// With no work yet. Reads every voxel, for the checksum.
    static LoadedStudy of(Study study);

    /// Takes labels or class scores from a file. Throws InputError and Cancelled.
    void addPrior(const std::filesystem::path& file, const Progress& progress = {});

    /// Throws InputError.
    void setSpacing(const Spacing& spacing);

    /// Makes the study fit work that was stored with that origin, with a warning if its voxels have changed.
    /// Throws InputError if it now has another grid.
    void matchTo(const WorkOrigin& stored);

    Study study;
    WorkOrigin origin;
    Work work;
    /// The result of the work's strokes, if it was saved with them.
    std::optional<LabelVolume> shown;
    /// The undo steps that the case was left with. They count only if its work is still the same.
    std::optional<Document::Past> past;
    /// A model's scores, which the session turns into labels.
    std::shared_ptr<const ClassScores> prediction;
    /// Whether the work is stored nowhere else.
    bool unsaved = false;
    /// The journal that the work came from. It is removed once the work is safe in a new one.
    std::filesystem::path recoveredFrom;
    /// The study's own warnings, and those about the work.
    Warnings warnings;
};

}  // namespace limn
