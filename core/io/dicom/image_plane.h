#pragma once

#include "core/io/dicom/dicom_file.h"
#include "core/io/reading.h"
#include "core/volume/geometry.h"

namespace limn::dicom {

/// What a file says about one of its frames, wherever it keeps that.
struct ImagePlane {
    /// Whether the position and the directions are given.
    bool placed = false;
    WorldPoint position;
    /// The unit directions in which the column and the row number rise.
    WorldVector across{1, 0, 0}, down{0, 1, 0};
    /// Millimetres along `across` and `down`; the slice's thickness; the stated distance between slices.
    /// Each is 0 if not given.
    double width = 0, height = 0, thickness = 0, spacing = 0;
    Rescale rescale;
    /// Its number in time, or 0.
    double temporalPosition = 0;
    /// Milliseconds after the heartbeat, or 0.
    double triggerTime = 0;
    /// Of a segmentation: the segment's number, and the image that the frame was drawn on.
    int segment = 0;
    std::string sourceUid;
    int sourceFrame = 0;

    WorldVector normal() const { return across.cross(down).normalised(); }
};

/// Throws InputError.
std::vector<ImagePlane> planesOf(const DicomFile& file, int frames, Reading reading = Reading::ByMeaning);

}  // namespace limn::dicom
