#pragma once

#include <array>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/volume/geometry.h"

namespace limn {

/// The fields of a NIfTI header that place the voxels, as stored.
struct NiftiPlacement {
    int qformCode = 0, sformCode = 0;
    /// The spatial part of xyzt_units.
    int units = 0;
    /// qfac, then the spacing.
    std::array<double, 4> pixdim{1, 1, 1, 1};
    std::array<double, 3> quaternion{}, offset{};
    std::array<std::array<double, 4>, 3> sform{};
};

/// One slice of a DICOM series, where it truly lies.
struct DicomSliceReference {
    std::string classUid, instanceUid;
    /// From 1 in a multi-frame file, and otherwise 0.
    int frame = 0;
    WorldPoint position;
};

/// What a DICOM SEG repeats of the series that it refers to.
struct DicomReference {
    std::string frameOfReference() const;
    /// The frame counts from 1. Those of all frames lie at the same places.
    const std::vector<DicomSliceReference>& slices(int frame = 1) const {
        return frames.at(std::min<std::size_t>(frame, frames.size()) - 1);
    }

    /// Empty if there is no series, and then the slices have only their positions.
    std::string seriesUid;
    /// Patient and study attributes as UTF-8, by tag.
    std::map<std::uint32_t, std::string> attributes;
    /// The slices of each frame, or those of one for all.
    std::vector<std::vector<DicomSliceReference>> frames;
    /// The slices are tiles of their images.
    bool tiled = false;
};

struct StudySource {
    std::vector<std::filesystem::path> files;
    /// Where the files put the voxels, whatever spacing has been set since.
    Geometry geometry;
    std::optional<NiftiPlacement> nifti;
    std::optional<DicomReference> dicom;
    /// In its place for images with no position, such as radiographs.
    std::optional<DicomReference> unplacedDicom;
    /// What a NRRD's numbers count in, if that is not millimetres.
    std::string nrrdUnit;
};

}  // namespace limn
