#pragma once

#include "core/display/slice_picture.h"

namespace limn {

enum class ColourMap : std::uint8_t { Grey, Hot, Rainbow, Green, Magenta, Cyan, Red, Yellow, Blue };

/// In the order of the enumeration.
inline constexpr std::array<std::string_view, 9> kColourMapNames{"Grey", "Hot", "Rainbow", "Green", "Magenta",
                                                                 "Cyan", "Red", "Yellow",  "Blue"};

/// Opaque.
Rgba colourOf(ColourMap map, std::uint8_t shade);

/// Replaces the shades of a grey picture with the map's colours.
void colourise(std::span<Rgba> picture, ColourMap map);

/// Lays a grey picture over another of the same size, in the map's colours. Where it is black, the other
/// shows through whole. Maps of one hue add their light, as fluorescence channels do.
void fuse(std::span<Rgba> beneath, std::span<const Rgba> grey, ColourMap map, double opacity);

}  // namespace limn
