#include "core/crops/crop_statistics.h"

#include <cstring>
#include <format>
#include <limits>

namespace limn {
namespace {

constexpr double kRareShareOfCrops = 0.1, kMuchPadding = 0.1, kMostlyEmpty = 0.75;
constexpr std::size_t kMostLabelsNamed = 5;
constexpr std::size_t kBlock = 32;

std::map<Label, std::int64_t> countLabels(std::span<const Label> labels) {
    std::map<Label, std::int64_t> counts;
    for (std::size_t begin = 0, end = 0; begin < labels.size(); begin = end) {
        while (end + kBlock < labels.size() &&
               std::memcmp(&labels[end], &labels[end + 1], kBlock * sizeof(Label)) == 0) {
            end += kBlock;
        }
        while (end < labels.size() && labels[end] == labels[begin]) ++end;
        if (labels[begin] != kNoLabel) counts[labels[begin]] += static_cast<std::int64_t>(end - begin);
    }
    return counts;
}

bool areFinite(std::span<const float> values) {
    // With no early exit, the loop is vectorised.
    int finite = 1;
    for (const float value : values) finite &= std::abs(value) <= std::numeric_limits<float>::max() ? 1 : 0;
    return finite == 1;
}

double shareOf(std::int64_t part, std::int64_t whole) {
    return static_cast<double>(part) / static_cast<double>(whole);
}

}  // namespace

CropContents CropContents::of(const Crop& crop, const Size3& study) {
    return {std::ssize(crop.labels), crop.placement.paddedVoxels(study), countLabels(crop.labels),
            areFinite(crop.image)};
}

CropStatistics::CropStatistics(const Census& study) {
    for (const auto& [label, extent] : study) labels_[label] = {};
}

void CropStatistics::add(const CropContents& crop) {
    const auto addTo = [](Share& share, std::int64_t voxels) {
        share.voxels += voxels;
        share.crops += voxels > 0 ? 1 : 0;
    };
    addTo(all_, crop.voxels);
    addTo(padding_, crop.paddedVoxels);
    for (const auto& [label, voxels] : crop.labelVoxels) addTo(labels_[label], voxels);
    cropsWithoutLabel_ += crop.labelVoxels.empty() ? 1 : 0;
    cropsNotFinite_ += crop.allFinite ? 0 : 1;
}

Warnings CropStatistics::warnings(const LabelSet& names) const {
    Warnings found;
    if (crops() == 0) return found;
    const auto inCrops = [&](std::int64_t part) {
        return std::format("in {} of {} crop{}", part, crops(), crops() == 1 ? "" : "s");
    };

    std::vector<std::pair<std::int64_t, Label>> rare;
    for (const auto& [label, share] : labels_) {
        if (shareOf(share.crops, crops()) < kRareShareOfCrops) rare.emplace_back(share.crops, label);
    }
    std::ranges::sort(rare);
    const std::size_t named = rare.size() <= kMostLabelsNamed + 1 ? rare.size() : kMostLabelsNamed;
    for (const auto& [appearances, label] : std::span(rare).first(named)) {
        found.push_back(std::format("{} appears {}", names.describe(label).name, inCrops(appearances)));
    }
    if (named < rare.size()) {
        found.push_back(std::format("{} more labels appear in under {:.0f}% of the crops",
                                    rare.size() - named, 100 * kRareShareOfCrops));
    }

    if (const double padded = shareOf(padding_.voxels, voxels()); padded >= kMuchPadding) {
        found.push_back(std::format("{:.0f}% of these crops is padding", 100 * padded));
    }
    if (!labels_.empty() && shareOf(cropsWithoutLabel_, crops()) >= kMostlyEmpty) {
        found.push_back("There is no label " + inCrops(cropsWithoutLabel_));
    }
    if (cropsNotFinite_ > 0)
        found.push_back("There are NaN or infinite intensities " + inCrops(cropsNotFinite_));
    return found;
}

}  // namespace limn
