#include "core/display/colour_map.h"

#include <algorithm>

namespace limn {
namespace {

std::uint8_t tone(double share) {
    return static_cast<std::uint8_t>(std::lround(255 * std::clamp(share, 0.0, 1.0)));
}

std::array<Rgba, 256> tableOf(ColourMap map) {
    std::array<Rgba, 256> table;
    for (std::size_t shade = 0; shade < table.size(); ++shade)
        table[shade] = colourOf(map, static_cast<std::uint8_t>(shade));
    return table;
}

}  // namespace

Rgba colourOf(ColourMap map, std::uint8_t shade) {
    const double at = shade / 255.0;
    const auto peak = [&](double centre) { return tone(std::min(1.5 - std::abs(4 * at - centre), 8 * at)); };
    switch (map) {
        case ColourMap::Hot:
            return {tone(2.5 * at), tone(2.5 * at - 1), tone(5 * at - 4), 255};
        case ColourMap::Rainbow:
            return {tone(4 * at - 1.5), peak(2), peak(1), 255};
        case ColourMap::Green:
            return {0, shade, 0, 255};
        case ColourMap::Magenta:
            return {shade, 0, shade, 255};
        case ColourMap::Cyan:
            return {0, shade, shade, 255};
        case ColourMap::Red:
            return {shade, 0, 0, 255};
        case ColourMap::Yellow:
            return {shade, shade, 0, 255};
        case ColourMap::Blue:
            return {0, tone(0.35 * at), shade, 255};
        case ColourMap::Grey:
            break;
    }
    return {shade, shade, shade, 255};
}

void colourise(std::span<Rgba> picture, ColourMap map) {
    if (map == ColourMap::Grey) return;
    const std::array<Rgba, 256> table = tableOf(map);
    for (Rgba& pixel : picture) pixel = table[pixel.red];
}

void fuse(std::span<Rgba> beneath, std::span<const Rgba> grey, ColourMap map, double opacity) {
    constexpr int kFullFrom = 85;  // below this shade, the picture fades out
    const std::array<Rgba, 256> table = tableOf(map);
    const bool addsLight = map >= ColourMap::Green;
    const int strength = tone(opacity);
    for (std::size_t i = 0; i < beneath.size(); ++i) {
        const Rgba& top = table[grey[i].red];
        const int alpha = addsLight ? strength : strength * std::min<int>(grey[i].red, kFullFrom) / kFullFrom;
        const auto mix = [&](int under, int over) {
            const int full = addsLight ? under + over - under * over / 255 : over;
            return static_cast<std::uint8_t>(under + (full - under) * alpha / 255);
        };
        beneath[i] = {mix(beneath[i].red, top.red), mix(beneath[i].green, top.green),
                      mix(beneath[i].blue, top.blue), 255};
    }
}

}  // namespace limn
