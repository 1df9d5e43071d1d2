#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/base/progress.h"
#include "core/io/regions.h"
#include "core/volume/case_image.h"

namespace limn {

struct CaseFiles {
    /// Unique in the folder. The case's labels are called this, with an extension.
    std::string name;
    std::filesystem::path study;
    /// Labels that the data set came with, which are never written to. May be empty.
    std::filesystem::path suppliedLabels;
    /// What the layout calls the study's image, or each of its frames. May be empty.
    std::string imageName;
    std::vector<std::string> frameNames;
    /// The case's images in other files.
    std::vector<ImageSource> images;
};

/// What a folder holds: loose files, a folder for each patient, or an nnU-Net, Decathlon or MONAI Label
/// layout.
struct FolderLayout {
    /// Reads few headers and no voxels. Throws InputError and Cancelled.
    static FolderLayout read(const std::filesystem::path& folder, const Progress& progress = {});

    /// Whether to open the folder as a work list, and not as one study.
    bool isWorkList() const { return !cases.empty() && cases.front().study != folder; }

    std::filesystem::path folder;
    std::vector<CaseFiles> cases;
    bool isDataSet = false;
    /// The labels that dataset.json or datastore_v2.json names.
    LabelSet declaredLabels;
    /// Those of them that dataset.json declares as regions; empty if none overlap.
    Regions regions;
    std::vector<std::string> declaredChannels;
    Warnings warnings;
};

}  // namespace limn
