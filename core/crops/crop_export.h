#pragma once

#include <filesystem>

#include "core/crops/crop_stream.h"
#include "core/io/study.h"
#include "core/volume/label_set.h"

namespace limn {

/// Writes crops as pairs crop_0000_image.nii.gz and crop_0000_labels.nii.gz, each at its true position.
/// They take their names on commit(); without one, the folder stays as it was.
/// Calls throw OutputError, and InputError if a crop would replace the study.
class CropExport {
public:
    /// Creates the folder if there is none.
    CropExport(const std::filesystem::path& folder, Study study, LabelSet names);
    ~CropExport();
    CropExport(const CropExport&) = delete;
    CropExport& operator=(const CropExport&) = delete;

    /// Takes the crops in order, from number 0.
    void add(const Crop& crop);
    /// Warns if the folder holds further crops from an earlier export.
    Warnings commit();

private:
    void require(const std::error_code& error) const;
    void removeLeftovers() noexcept;

    std::filesystem::path folder_;
    std::filesystem::path staging_;
    /// The folders that this export made, innermost first.
    std::vector<std::filesystem::path> created_;
    Study study_;
    LabelSet names_;
    std::int64_t count_ = 0;
};

}  // namespace limn
