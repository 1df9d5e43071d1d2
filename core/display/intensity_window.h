#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "core/volume/image.h"

namespace limn {

/// The range of real-world values that spans black to white.
struct IntensityWindow {
    double level = 0.5;
    double width = 1;

    constexpr double low() const { return level - width / 2; }
    constexpr double high() const { return level + width / 2; }
    /// The same range from white to black.
    constexpr IntensityWindow inverted() const { return {level, -width}; }
    /// NaN is black.
    constexpr std::uint8_t grey(double value) const {
        const double shade = (value - low()) * (255 / width);
        return shade >= 255 ? 255 : (shade > 0 ? static_cast<std::uint8_t>(shade) : 0);
    }
    constexpr bool operator==(const IntensityWindow&) const = default;
};

struct WindowPreset {
    std::string_view name;
    IntensityWindow window;
};

/// In Hounsfield units.
inline constexpr std::array<WindowPreset, 6> kCtPresets{{{"Soft tissue", {40, 400}},
                                                         {"Lung", {-600, 1500}},
                                                         {"Bone", {400, 1800}},
                                                         {"Liver", {60, 160}},
                                                         {"Brain", {40, 80}},
                                                         {"Vessels", {300, 600}}}};

/// Spans all but the extremes of the finite values. It reads a fixed number of voxels, whatever the
/// image's size, and its width is always positive.
IntensityWindow automaticWindow(const Image& image);

/// The window to open a study with: soft tissue if its values look like Hounsfield units, else automatic.
IntensityWindow initialWindow(const Image& image);

/// How an image's values are spread, from the same voxels as automaticWindow() reads.
struct Histogram {
    static constexpr int kBins = 96;

    static Histogram of(const Image& image);

    /// Spans the bins. The rarest extremes lie outside, so that one bright voxel does not squeeze the rest.
    IntensityWindow range;
    std::array<int, kBins> counts{};
};

}  // namespace limn
