#pragma once

#include <map>

#include "core/crops/crop_stream.h"
#include "core/volume/label_set.h"

namespace limn {

/// What one crop holds.
struct CropContents {
    std::int64_t voxels = 0;
    std::int64_t paddedVoxels = 0;
    /// For each label that is there, and not for kNoLabel.
    std::map<Label, std::int64_t> labelVoxels;
    bool allFinite = true;

    static CropContents of(const Crop& crop, const Size3& study);
};

/// What a run of crops holds. Its size does not depend on their number.
class CropStatistics {
public:
    struct Share {
        std::int64_t voxels = 0;
        std::int64_t crops = 0;
    };

    CropStatistics() = default;
    /// Takes the study's labels, so that it can name those that the crops miss.
    explicit CropStatistics(const Census& study);

    void add(const CropContents& crop);

    std::int64_t crops() const { return all_.crops; }
    std::int64_t voxels() const { return all_.voxels; }
    const Share& padding() const { return padding_; }
    const std::map<Label, Share>& labels() const { return labels_; }

    /// What would hurt training, such as "kidney appears in 2 of 128 crops".
    Warnings warnings(const LabelSet& names) const;

private:
    Share all_, padding_;
    std::map<Label, Share> labels_;
    std::int64_t cropsWithoutLabel_ = 0;
    std::int64_t cropsNotFinite_ = 0;
};

}  // namespace limn
