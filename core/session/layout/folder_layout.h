#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/base/progress.h"
#include "core/io/declared_labels.h"
#include "core/io/label_files.h"
#include "core/session/layout/listed_file.h"
#include "core/session/layout/readers.h"
#include "core/volume/case_image.h"

namespace limn {

struct CaseFiles {
    /// Unique in the folder. The case's labels are called this, with an extension.
    std::string name;
    std::filesystem::path study;
    /// What the layout calls the study's image, or each of its frames. May be empty.
    std::string imageName;
    std::vector<std::string> frameNames;
    /// The case's images in other files.
    std::vector<ImageSource> images;
    /// One map of labels, or a mask for each structure.
    std::vector<LabelFile> supplied;
    /// May be empty.
    std::filesystem::path proposal;
};

/// What a folder holds. docs/work-lists.md lists the layouts.
struct FolderLayout {
    /// With the user's corrections. Reads few headers, and the voxels only of files whose names leave their
    /// role open. Throws InputError and Cancelled.
    static FolderLayout read(const std::filesystem::path& folder, const Progress& progress = {});

    /// The same for the reader of that name. Throws InputError if there is none.
    static FolderLayout readAs(const std::filesystem::path& folder, const std::string& reader,
                               const Progress& progress = {}) {
        FolderLayout layout = read(folder, progress);
        layout.reader = readerCalled(layout.folder, reader);
        return layout;
    }

    /// Whether to open the folder as a work list, and not as one study.
    bool isWorkList() const { return !cases.empty() && cases.front().study != folder; }
    /// Throws InputError if it has volumes, and no case.
    void requireCasesIfVolumes() const;
    /// Whether files were put together, or passed over, by their names alone, and nobody has worked here yet.
    bool needsLook() const;
    /// A sentence for each reason why files were passed over.
    Warnings passedOver() const;
    /// Throws InputError if it makes no sense to take the files so, or if that loses a case that has work.
    void checkCorrections(const ListedFiles& chosen) const;

    std::filesystem::path folder;
    ListedFiles files;
    std::vector<CaseFiles> cases;
    bool isDataSet = false;
    /// With a label for each structure that masks are named after.
    DeclaredLabels declared;
    Warnings warnings;
    /// Whose labels and work are read and written.
    Reader reader;
};

}  // namespace limn
