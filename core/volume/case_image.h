#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/base/error.h"
#include "core/volume/time_axis.h"
#include "core/volume/transform.h"

namespace limn {

/// The most images in a case, the first included.
inline constexpr std::size_t kMaxImages = 16;

/// Where an image of a case is read from.
struct ImageSource {
    std::filesystem::path path;
    /// As "PET" or "t1". No two images of a case have the same. If empty, one is made up on reading.
    std::string name;
    /// Both count from 1. The series is needed if there are several.
    std::optional<int> series;
    int frame = 1;
    /// Where a registration has put it.
    Transform transform;

    bool operator==(const ImageSource&) const = default;
};

/// One image of a case, on the case's grid.
struct CaseImage {
    ImageSource source;
    /// Null until it has been read, and if it could not be.
    std::shared_ptr<const Image> voxels;
    /// As in Study.
    std::string modality;
    bool inverted = false;
    std::optional<double> suvFactor;
    /// Of a PET or a dose that was resampled: its own voxels, placed against the case's grid. Interpolation
    /// lowers a PET's peaks, and a dose may not reach everywhere.
    std::shared_ptr<const Image> ownVoxels;
    /// Null unless it changes with the case's time points. `voxels` is then that of the open one.
    std::shared_ptr<const ImagesInTime> inTime;
    bool isDose = false;

    void showTimePoint(int point) {
        if (inTime) voxels = inTime->at(point);
    }
    /// The same at every time point.
    const Image* firstVoxels() const { return inTime ? inTime->front().get() : voxels.get(); }
    const std::string& name() const { return source.name; }
    bool operator==(const CaseImage& other) const { return source == other.source; }
};

/// Throws InputError if a case that has so many images can take no more.
inline void requireRoomForImage(const std::filesystem::path& file, std::size_t images) {
    if (images < kMaxImages) return;
    throw InputError(file, "A case holds at most " + std::to_string(kMaxImages) + " images",
                     "Remove one first");
}

}  // namespace limn
