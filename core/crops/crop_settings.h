#pragma once

#include <array>
#include <map>
#include <optional>

#include "core/volume/geometry.h"
#include "core/volume/label.h"

namespace limn {

/// How training draws its crops. Sampling has the meaning of MONAI's RandCropByPosNegLabel.
struct CropSettings {
    static constexpr std::int64_t kMaxVoxels = std::int64_t{512} * 512 * 512;
    static constexpr double kMaxRotation = 360, kMaxZoom = 0.9;

    /// In voxels, along the axes as the file stores them.
    Size3 size{96, 96, 96};
    std::int64_t count = 128;
    /// A crop is centred on a labelled voxel with probability positive / (positive + negative).
    double positive = 1, negative = 1;
    /// If there are any, these replace `positive` and `negative`. kNoLabel stands for the unlabelled voxels.
    std::map<Label, double> labelRatios;
    /// An unlabelled voxel can be a centre only if its real-world value is above this.
    std::optional<double> threshold;
    std::uint64_t seed = 0;

    /// Each crop turns by up to this many degrees, either way, about each axis.
    double rotation = 0;
    /// Each crop is magnified by a factor between 1 - zoom and 1 + zoom.
    double zoom = 0;
    /// Each of these axes is reversed in half of the crops.
    std::array<bool, 3> flips{};
    /// The crops' voxel spacing, if it is not the study's.
    std::optional<Spacing> spacing;
    /// The intensity of padding. Its label is kNoLabel.
    double padValue = 0;

    /// Throws InputError, which names the setting that cannot be used.
    void validate() const;

    bool operator==(const CropSettings&) const = default;
};

}  // namespace limn
