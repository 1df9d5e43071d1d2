#pragma once

#include "core/cases/comparison.h"

namespace limn {

struct FolderComparison {
    std::vector<Comparison> cases;
    /// The names that only the first folder has, and only the second.
    std::vector<std::string> withoutReference, withoutLabels;
    /// A sentence for those, and for each other file or case that is not compared.
    Warnings passedOver;
};

/// Cases are matched by name, without extensions or such words as "masks". A case is a label file or a folder
/// of masks, and a work list stands for its finished labels. Throws InputError and Cancelled.
FolderComparison compareFolders(const std::filesystem::path& labels, const std::filesystem::path& reference,
                                const ComparisonRule& rule, Warnings& warnings,
                                const Progress& progress = {});

/// Each pair of a work list's readers, on the cases that both have finished. Throws InputError and Cancelled.
FolderComparison compareReaders(const std::filesystem::path& list, const ComparisonRule& rule,
                                Warnings& warnings, const Progress& progress = {});

}  // namespace limn
