#pragma once

#include "core/session/loaded_study.h"

// Reads further or other images for a case that is open. Calls throw InputError and Cancelled, and any thread
// may make them.

namespace limn {

struct Addition {
    /// Those that the case did not have.
    std::vector<CaseImage> images;
    Warnings warnings;
    /// As misalignmentOf() gives it for the first.
    std::optional<double> misalignment;
    /// Why there are none: the file has several series, or this image does not overlap the case.
    bool needsSeries = false;
    std::optional<ImageSource> apart;
};

/// As misalignmentOf() gives it for a further image that has not been moved.
std::optional<double> misalignmentIn(const Study& study, const CaseImage& image, const Progress& progress);

Addition readAddition(LoadedStudy held, const std::filesystem::path& path, std::optional<int> series,
                      const Progress& progress);

/// The image with that transform, and then the other channels of its file, which move with it.
Addition readPlaced(const LoadedStudy& held, const ImageSource& image, const Transform& transform,
                    const Progress& progress);

/// The same study at another frame, with no work. If `further` is given, its frames are grouped afresh: it
/// gets its own channels, and those images that come from elsewhere.
LoadedStudy reopened(const Study& now, int frame, FramesAre framesAre,
                     const std::optional<std::vector<CaseImage>>& further, const Progress& progress);

}  // namespace limn
