#include "core/crops/crop_settings.h"

#include <algorithm>
#include <format>
#include <limits>

#include "core/base/error.h"
#include "core/kernels/crop_map.h"

namespace limn {
namespace {

void validateSize(const Size3& size) {
    const auto [least, greatest] = std::minmax({size.x, size.y, size.z});
    const std::string text = std::format("The crop size is {}×{}×{}", size.x, size.y, size.z);
    if (least < 1 || greatest > CropMap::kMaxEdge) {
        throw InputError(text, std::format("Give each axis 1 to {} voxels", CropMap::kMaxEdge));
    }
    if (size.count() > CropSettings::kMaxVoxels) {
        throw InputError(text, "Choose a size with no more voxels than 512×512×512");
    }
}

void validateRatios(const CropSettings& settings) {
    double sum = 0;
    const auto add = [&](const std::string& name, double ratio) {
        if (!std::isfinite(ratio) || ratio < 0) {
            throw InputError(std::format("The ratio of {} is {}", name, ratio), "Give a number of 0 or more");
        }
        sum += ratio;
    };
    add("positive crops", settings.positive);
    add("negative crops", settings.negative);
    if (!settings.labelRatios.empty()) sum = 0;
    for (const auto& [label, ratio] : settings.labelRatios) add(std::format("label {}", label), ratio);
    if (sum == 0) throw InputError("All the crop ratios are 0", "Raise at least one of them");
    if (!std::isfinite(sum)) throw InputError("The crop ratios are too large to add up", "Scale them down");
}

void requireWithin(std::string_view name, double value, double least, double greatest) {
    if (value >= least && value <= greatest) return;
    throw InputError(std::format("The {} is {}", name, value),
                     std::format("Give a number from {:g} to {:g}", least, greatest));
}

}  // namespace

void CropSettings::validate() const {
    validateSize(size);
    if (count < 1) throw InputError(std::format("The count of crops is {}", count), "Ask for at least 1");
    validateRatios(*this);
    requireWithin("rotation", rotation, 0, kMaxRotation);
    requireWithin("zoom", zoom, 0, kMaxZoom);
    constexpr double kGreatestFloat = std::numeric_limits<float>::max();
    requireWithin("pad value", padValue, -kGreatestFloat, kGreatestFloat);
    if (threshold) requireWithin("intensity threshold", *threshold, -kGreatestFloat, kGreatestFloat);
    for (const double step : spacing.value_or(Spacing{1, 1, 1})) {
        if (!std::isfinite(step) || step <= 0) {
            throw InputError(std::format("The target spacing is {}", step), "Give millimetres above 0");
        }
    }
}

}  // namespace limn
