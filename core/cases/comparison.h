#pragma once

#include <memory>
#include "core/display/units.h"
#include "core/io/declared_labels.h"
#include "core/io/label_files.h"
#include "core/io/study.h"
#include "core/measure/agreement.h"
#include "core/volume/label_set.h"

// Calls throw InputError and Cancelled, and any thread may make them.
namespace limn {

/// Two label files against each other.
struct Comparison {
    /// Of the case, if they are from two folders.
    std::string name;
    std::vector<Agreement> labels;
    LabelSet names;
    /// Of a voxel, in millilitres.
    double voxelVolume = 0;
    /// That of the surface Dice, in millimetres.
    double tolerance = 1;
    /// What suits its voxels.
    LengthUnit unit = kLengthUnits[0];
    /// Whether ids were matched by overlap.
    bool ofObjects = false;
    /// Why a case of two folders has no figures; empty if it has.
    std::string error;
    /// From 1, if both files have time points.
    std::optional<int> frame;
    /// The two readers of a work list whose labels these are; otherwise empty.
    std::vector<std::string> readers;
};

struct ComparisonRule {
    /// In millimetres. By default, what suits each case's voxels.
    std::optional<double> tolerance;
    /// Whether the ids are objects, which each file numbers as it pleases. By default, what the labels
    /// suggest.
    std::optional<bool> objects;
    /// Of files in time, only the study's own frame is compared.
    bool oneFrame = false;
};

/// One side of a comparison.
struct ComparedLabels {
    /// With what the data set that it lies in declares.
    static ComparedLabels of(const std::filesystem::path& file);

    std::vector<LabelFile> files;
    /// Both may be null. The names are those of its work list.
    std::shared_ptr<const DeclaredLabels> declared;
    std::shared_ptr<const LabelSet> names;
    /// The study that gives the grid if no file has a spacing. May be empty.
    std::filesystem::path study;
};

/// By position, on the reference's grid, which is continued as far as the other labels reach. With a study,
/// on that study's grid; two DICOM files need one. Never empty: files in time give one for each frame that
/// the reference has labels in.
std::vector<Comparison> compareLabels(const ComparedLabels& labels, const ComparedLabels& reference,
                                      const std::optional<Study>& study, const ComparisonRule& rule,
                                      Warnings& warnings, const Progress& progress = {});

/// As CSV, with a row for each label of each case.
std::string formatComparisons(const std::vector<Comparison>& cases);

}  // namespace limn
