#pragma once

#include <optional>

#include <functional>
#include "core/edit/checked_slices.h"
#include "core/edit/uncertainty.h"
#include "core/refine/refiner.h"
#include "core/volume/case_image.h"
#include "core/volume/label_layers.h"
#include "core/volume/label_set.h"

namespace limn {

/// Something that concerns the strokes of one layer.
template <typename T>
struct InLayer {
    T value;
    int layer = 0;

    bool operator==(const InLayer&) const = default;
};

struct Snapshot;

/// A place for each time point of a case. That of the open one is null, and so is that of an empty one.
struct ClosedFrames : std::vector<std::shared_ptr<const Snapshot>> {
    /// By their work alone.
    bool operator==(const ClosedFrames& other) const;
};

enum class FrameState : std::uint8_t { Empty, Carried, Drawn };

/// What the user has made of a study. A copy is a cheap snapshot that another thread can read.
///
/// In a case with time points, which are its frames here, the strokes and labels are those of the open frame.
/// The label set and the images hold for all.
struct Work {
    /// No labels and no strokes.
    static Work blank(const Size3& size) {
        return {.scribbles = LabelLayers(size),
                .labels = LabelLayers(size),
                .predictionUncertainty = Uncertainty(size)};
    }

    int frameCount() const { return std::max(1, static_cast<int>(closed.size())); }
    FrameState state() const;
    /// Of the open frame and then each other that is not empty. Only the open one has the label set and
    /// images.
    std::vector<const Work*> frames() const;
    Vouched vouchedIn(int layer) const { return {checked, labelSet, labels[layer]}; }

    /// A label's voxels and strokes lie in the layer that this gives it.
    LabelSet labelSet;
    /// A background stroke holds for its own layer alone.
    LabelLayers scribbles;
    /// The accepted labels, without the effect of the strokes.
    LabelLayers labels;
    RefineSettings settings;
    /// A coarse result has been accepted into `labels`.
    bool labelsAreCoarse = false;
    /// The extents that the user has chosen. Each lasts as long as its voxel is scribbled.
    std::vector<InLayer<SizeHint>> hints;
    /// The uncertainty of the last prediction, until its labels are accepted.
    Uncertainty predictionUncertainty;
    /// The case's images after the first, which is the study's.
    std::vector<CaseImage> images;
    /// Those of `labels` that are only proposed. Each is so until it is accepted, or changed by other means
    /// than strokes.
    LabelTrusts proposed;
    /// `labels` came from another frame, and have been neither accepted nor changed.
    bool carried = false;
    /// From 0.
    int frame = 0;
    /// Empty in a case with no time points.
    ClosedFrames closed;
    CheckedSlices checked;

    bool operator==(const Work&) const = default;
};

/// What follows from some work's strokes.
struct LiveResult {
    /// All labels: the accepted ones, with the strokes' effect.
    LabelLayers labels;
    /// The greatest of all layers.
    Uncertainty uncertainty = Uncertainty(labels.size());
    bool coarse = false;
    std::vector<InLayer<Extents>> extents;

    bool operator==(const LiveResult&) const = default;
};

/// A document at one moment.
struct Snapshot {
    /// `result` is that of the work's strokes, if it is known.
    static Snapshot of(Work work, std::optional<LiveResult> result = {});

    /// Falls back to the accepted labels, which are the whole result if there are no strokes.
    void forgetResult() {
        result = {work.labels, work.predictionUncertainty};
        resultIsCurrent = work.scribbles.allZero();
    }
    /// Nothing unless there are strokes, and the result follows from them at full resolution.
    std::optional<LiveResult> resultToStore() const;

    /// Makes another frame the open one. One with no strokes takes over the settings.
    void open(int frame);
    /// Has each frame that is not empty open in turn, and the present one last.
    void forEachFrame(const std::function<void()>& visit);

    Work work;
    LiveResult result;
    bool resultIsCurrent = true;
    /// Equal numbers mean equal work, and equal inputs of refinement. A revision of 0 is yet to be given.
    std::uint64_t edit = 1, revision = 0;
};

/// With `shown` as those of the open frame. Another frame's lag its strokes, unless the work is settled.
LabelsInTime labelsInTime(const Work& work, const LabelLayers& shown);

/// Work, with the labels that follow from exactly its strokes: all that saving or exporting needs.
struct SettledWork {
    /// What is on screen: the accepted labels with the live result.
    const LabelLayers& shown() const { return result.labels; }
    /// Some of any frame was refined at a lower resolution. Whoever writes it must say so.
    bool coarse() const;
    LabelsInTime inTime() const { return labelsInTime(work, shown()); }
    /// With these labels alone, in every frame, and all of them visible. A kind of object brings its objects.
    /// Writing that saves no edit.
    SettledWork only(const std::set<Label>& ids) const;

    Work work;
    LiveResult result;
    /// For Document::markSaved(). 0 if it is only a part of the work.
    std::uint64_t edit = 0;
};

}  // namespace limn
