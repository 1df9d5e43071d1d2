#pragma once

#include <span>

#include "core/base/progress.h"
#include "core/io/study.h"
#include "core/volume/case_image.h"

// A case's further images, on the grid of its first. Calls throw InputError and Cancelled.

namespace limn {

/// An image lies beside the case, and might be registered to it.
class NoOverlap : public InputError {
public:
    explicit NoOverlap(ImageSource image)
        : InputError(image.path, "The image does not overlap the case",
                     "Check that it belongs to it, and register it to the first image if need be"),
          source(std::make_shared<const ImageSource>(std::move(image))) {}

    std::shared_ptr<const ImageSource> source;
};

/// Where the study's files put its voxels. Further images are placed against this, so that a spacing which
/// the user sets moves all images alike.
const Geometry& gridOnFile(const Study& study);

CaseImage firstImageOf(const Study& study);

/// A study's other channels, or the DICOM series in its frame of reference.
std::vector<ImageSource> companionsWithin(const Study& study, const Progress& progress = {});
/// What belongs with a study although nobody named it: those, or nnU-Net's other channel files.
std::vector<ImageSource> companionsOf(const Study& study, const Progress& progress = {});

/// An image for each frame of a file, or for its first if it has too many. If it has as many time points as
/// the case, for each channel.
std::vector<ImageSource> imagesIn(const std::filesystem::path& path, std::optional<int> series,
                                  int timePoints, const Progress& progress = {});

/// The same voxels, which lie on the grid `to` where they lay on the grid `from`.
std::shared_ptr<const Image> carriedAlong(const Image& image, const Geometry& from, const Geometry& to);

/// Whether both name the same voxels.
bool isSameImage(const ImageSource& a, const ImageSource& b);

/// Reads an image, and places it by its position in the patient and its transform, with linear interpolation.
/// Where it does not reach, it has its least value. It gets a name that neither the study nor any of `others`
/// has. It follows the study in time, if that has been read in time and both have as many time points.
CaseImage readCaseImage(ImageSource source, const Study& study, std::span<const CaseImage> others,
                        Warnings& warnings, const Progress& progress = {});

}  // namespace limn
