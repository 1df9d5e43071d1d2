#pragma once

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
    /// Why a case of two folders has no figures; empty if it has.
    std::string error;
};

/// By position, on the reference's grid, which is continued as far as the other labels reach. With a study,
/// on that study's grid; two DICOM files need one.
Comparison compareFiles(const std::filesystem::path& labels, const std::filesystem::path& reference,
                        const std::optional<Study>& study, double tolerance, Warnings& warnings,
                        const Progress& progress = {});

struct FolderComparison {
    std::vector<Comparison> cases;
    /// The names that only the first folder has, and only the second.
    std::vector<std::string> withoutReference, withoutLabels;
};

/// Files are matched by their names without extensions. A work list stands for its labels/final/.
FolderComparison compareFolders(const std::filesystem::path& labels, const std::filesystem::path& reference,
                                double tolerance, Warnings& warnings, const Progress& progress = {});

/// As CSV, with a row for each label of each case.
std::string formatComparisons(const std::vector<Comparison>& cases);

}  // namespace limn
