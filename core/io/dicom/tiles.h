#pragma once

#include "core/io/dicom/image_plane.h"

namespace limn::dicom {

/// A volume's slices side by side in one image, row by row: a Siemens mosaic, or United Imaging's grid.
struct Tiles {
    /// Nothing for an ordinary image. Throws InputError if the file does not say where its tiles lie.
    static std::optional<Tiles> of(const DicomFile& file, const ImagePlane& whole);

    /// The pixels of the image that a tile takes up.
    Box boxOf(std::int64_t tile) const {
        const Index3 low{tile % across * size.x, tile / across * size.y, 0};
        return {low, low + Index3{size.x, size.y, 1}};
    }

    Size3 size;
    std::int64_t across = 1;
    std::vector<ImagePlane> planes;
};

}  // namespace limn::dicom
