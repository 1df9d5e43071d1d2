#pragma once

#include <filesystem>

#include "core/crops/crop_stream.h"
#include "core/io/part_path.h"
#include "core/io/study.h"
#include "core/session/output_guard.h"
#include "core/volume/case_image.h"
#include "core/volume/label_set.h"

namespace limn {

/// Writes crops as pairs crop_0000_image.nii.gz and crop_0000_labels.nii.gz, each at its true position.
/// A further image of the case goes beside them as crop_0000_image_NAME.nii.gz.
/// They take their names on commit(); without one, the folder stays as it was.
/// Calls throw OutputError, and InputError if the guard objects.
class CropExport {
public:
    /// Creates the folder if there is none.
    CropExport(const std::filesystem::path& folder, OutputGuard guard, Study study, LabelSet names,
               std::vector<CaseImage> further = {}, double padValue = 0);
    ~CropExport();
    CropExport(const CropExport&) = delete;
    CropExport& operator=(const CropExport&) = delete;

    /// The crops that follow are of this one.
    void showTimePoint(int point) {
        for (CaseImage& image : further_) image.showTimePoint(point);
    }
    /// Numbers the crops in their order.
    void add(const Crop& crop);
    /// Warns if the folder holds further crops from an earlier export.
    Warnings commit();

private:
    /// The images' names, then the labels'.
    std::vector<std::string> fileNames(std::int64_t number) const;
    void require(const std::error_code& error) const;
    void removeLeftovers() noexcept;

    std::filesystem::path folder_;
    PartPath staging_;
    /// The folders that this export made, innermost first.
    std::vector<std::filesystem::path> created_;
    OutputGuard guard_;
    Study study_;
    LabelSet names_;
    std::vector<CaseImage> further_;
    double padValue_;
    std::int64_t count_ = 0;
};

}  // namespace limn
