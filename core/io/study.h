#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "core/base/error.h"
#include "core/volume/time_axis.h"

namespace limn {

/// What exports need to know about the files that a study came from.
struct StudySource;

/// An open study: one frame of one series. Copies are cheap, and share the voxels.
struct Study {
    std::shared_ptr<const Image> image;
    /// The absolute path that opens it again. Empty for a generated study.
    std::filesystem::path path;
    /// For titles: the file's name without its extension, or the folder's.
    std::string name;
    /// DICOM's code, such as "CT", "MR" or "PT". Empty if the file does not say.
    std::string modality;
    /// The DICOM series' own. May be empty.
    std::string description;
    /// What the case's layout calls this image. May be empty.
    std::string imageName;
    /// What turns a PET's real-world values into SUV by body weight, if its tags allow it.
    std::optional<double> suvFactor;
    /// MONOCHROME1: low values are meant to look bright. The voxels are as stored.
    bool inverted = false;
    /// These count from 1. To switch, open `path` again with another choice.
    int series = 1, seriesCount = 1;
    int frame = 1, frameCount = 1;
    /// Which of the frames are time points.
    TimeAxis time;
    /// This channel at each of them. Null unless there are several, and they were asked for.
    std::shared_ptr<const ImagesInTime> inTime;
    /// If not, the geometry's directions are made up: show no orientation letters.
    bool orientationKnown = true;
    /// If not, the geometry holds 1 mm wherever the file gives no spacing.
    bool spacingKnown = true;
    /// How many voxels are NaN or infinite.
    std::int64_t nonFiniteVoxels = 0;
    /// Null for a generated study.
    std::shared_ptr<const StudySource> source;
    Warnings warnings;

    /// A study that came from no file.
    static Study of(std::shared_ptr<const Image> image, std::string name, std::string modality = {});
    static Study of(std::shared_ptr<const ImagesInTime> images, TimeAxis time, std::string name,
                    std::string modality = {});

    const Geometry& geometry() const { return image->geometry(); }

    /// From 0.
    int timePoint() const { return time.pointOf(frame - 1); }
    int channelCount() const { return frameCount / time.points; }
    /// How many have been read.
    int timePoints() const { return inTime ? time.points : 1; }
    /// Goes to another of those. A study with one stays as it is.
    void showTimePoint(int point);

    /// The same voxels, origin and directions with another spacing, which exports then carry.
    /// Throws InputError unless the spacing is positive and finite.
    Study withSpacing(const Spacing& spacing) const;

    /// Whether DICOM SEG can be exported.
    bool isDicom() const;
    /// A study for which it can: one that was no DICOM series counts as a series that has no images to refer
    /// to. Throws InputError if its grid is sheared, or has no orientation.
    Study asDicom() const;
    /// The patient's id and the parts of their name, lowered. Empty but for DICOM.
    std::vector<std::string> patientWords() const;
    /// All that it was read from.
    std::vector<std::filesystem::path> files() const;
};

/// As Image::withGeometry(), for each. Null stays null.
std::shared_ptr<const ImagesInTime> withGeometry(const std::shared_ptr<const ImagesInTime>& images,
                                                 const Geometry& grid);

}  // namespace limn
