#pragma once

#include "core/base/progress.h"
#include "core/io/dicom/image_plane.h"
#include "core/io/dicom/suv.h"

namespace limn::dicom {

/// What orders the images at one position, the weightiest first. Each is 0 if it is not given.
struct SliceTime {
    /// Those that only a series in time has.
    std::array<double, 3> point() const { return {position, reference, trigger}; }

    double position = 0;
    /// In milliseconds.
    double reference = 0, trigger = 0;
    double acquisition = 0, acquisitionDate = 0, acquisitionTime = 0, echo = 0;

    auto operator<=>(const SliceTime&) const = default;
};

struct Slice {
    std::filesystem::path file;
    /// From 0.
    int frame = 0;
    bool isMultiFrame = false;
    double instanceNumber = 0;
    SliceTime time;
    /// The part of the file's image that it takes up, if that has several.
    std::optional<Box> tile;
    std::string classUid, instanceUid;
    ImagePlane plane;
};

/// The parallel images of one series that agree in size. To the user, this is a series.
struct Stack {
    std::string seriesUid, studyUid, description, modality;
    double seriesNumber = 0;
    PixelFormat format;
    bool inverted = false, hasLut = false;
    std::map<Tag, std::string> inherited;
    SuvFactor suv;
    bool isRelativeDose = false;
    std::vector<Slice> slices;
    int repeatedFiles = 0;
    Reading reading = Reading::ByMeaning;
    /// Why it cannot be opened: a file that is cut off, say.
    std::optional<InputError> fault;
};

struct Stacks {
    /// Never empty. Volumes come before single images, and otherwise the order is the scanner's.
    std::vector<Stack> all;
    /// About DICOM files so damaged that their series is unknown.
    Warnings warnings;
    /// Every DICOM file that was looked at.
    std::vector<std::filesystem::path> files;
};

/// Searches a folder and those within it, or a DICOMDIR's. For another file, gives just the stacks that it
/// belongs to. Throws InputError if there is none, and Cancelled.
Stacks findStacks(const std::filesystem::path& path, const Progress& progress,
                  Reading reading = Reading::ByMeaning);

/// Whether the file is a DICOM SEG or an RTSTRUCT.
bool holdsLabels(const DicomFile& file);

}  // namespace limn::dicom
