#pragma once

#include <filesystem>
#include <optional>
#include <variant>

#include "core/base/progress.h"
#include "core/io/study.h"
#include "core/volume/class_scores.h"
#include "core/volume/label_layers.h"
#include "core/volume/label_set.h"

// Reading onto a study's grid, by position in the patient: label volumes, .seg.nrrd, DICOM SEG and RTSTRUCT.
// Calls throw InputError, also for a file that lies wholly outside the study, and Cancelled.

namespace limn {

struct ImportedLabels {
    /// `inTime`, or else the one frame.
    LabelsInTime frames() const { return inTime.empty() ? LabelsInTime{{voxels}} : inTime; }
    /// Replaces the voxels of every frame by change(voxels).
    template <typename Change>
    void rewrite(const Change& change) {
        voxels = change(voxels);
        for (FrameLabels& frame : inTime) frame.voxels = change(frame.voxels);
    }

    /// Those of the study's frame. Labels that overlap lie in different layers.
    LabelLayers voxels;
    /// Only the labels that the file names; it may name none, or some that have no voxels.
    LabelSet names;
    /// Whether the voxels came from another grid, by nearest neighbour.
    bool resampled = false;
    Warnings warnings;
    /// The file's own, if it is a volume.
    std::optional<Geometry> grid;
    /// Why the file may be an image, or the labels of another study; empty if it looks right. It is among the
    /// warnings too.
    std::string suspicion;
    /// What matchByName() has made of the file's ids.
    std::map<Label, Label> changedIds;
    /// Empty unless the file has the study's time points.
    LabelsInTime inTime;
};

ImportedLabels importLabels(const std::filesystem::path& file, const Study& study,
                            const Progress& progress = {});

/// Voxels of the value `background` become kBackgroundStroke. By default that is the value which the file
/// records, as Limn's own exports do, or else 255.
ImportedLabels importScribbles(const std::filesystem::path& file, const Study& study,
                               std::optional<Label> background = {}, const Progress& progress = {});

struct ImportedPrior {
    static ImportedPrior of(ImportedLabels labels);

    std::variant<LabelLayers, ClassScores> content;
    LabelSet names;
    Warnings warnings;
    /// As in ImportedLabels.
    std::string suspicion;
    LabelsInTime inTime;
};

/// Labels, or class scores: a 4D volume with a channel for each class, or a 3D one of fractions in [0, 1] for
/// label 1. Scores are read a class at a time. Whole numbers with the study's time points are labels.
ImportedPrior importPrior(const std::filesystem::path& file, const Study& study,
                          const Progress& progress = {});

}  // namespace limn
