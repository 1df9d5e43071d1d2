#pragma once

#include "core/crops/crop_sampler.h"

namespace limn {

/// One slice of a crop, for a thumbnail, in rows from the top left.
struct CropSlice {
    struct Pixel {
        float value = 0;
        Label label = kNoLabel;
        bool padding = false;
    };

    int width = 0, height = 0;
    std::vector<Pixel> pixels;
};

/// Slices crops across the study's most nearly axial axis. A crop that is neither turned nor flipped comes
/// out in radiological convention, so that augmentation shows.
class CropSlicer {
public:
    explicit CropSlicer(CropRequest request);

    const Geometry& study() const { return request_.image->geometry(); }
    std::int64_t sliceCount() const { return request_.settings.size[through_]; }
    /// The slice nearest to the drawn voxel.
    std::int64_t sliceOfCentre(const CropPlacement& crop) const;
    /// The point of a slice that is nearest to the drawn voxel.
    WorldPoint focusOf(const CropPlacement& crop, std::int64_t slice) const;
    /// The values that cutting gives, true to scale, with `edge` pixels along the longer side.
    CropSlice slice(const CropPlacement& crop, std::int64_t number, int edge) const {
        return slice(*request_.image, crop, number, edge);
    }
    /// The same, of another image on the study's grid.
    CropSlice slice(const Image& image, const CropPlacement& crop, std::int64_t number, int edge) const;

private:
    GridPoint centreIn(const CropPlacement& crop) const;

    CropRequest request_;
    int across_ = 0, down_ = 1, through_ = 2;
};

/// The values that cutting gives, of any image on the study's grid. It runs on the CPU.
std::vector<float> cutFrom(const Image& image, const CropPlacement& crop, double padValue);

}  // namespace limn
