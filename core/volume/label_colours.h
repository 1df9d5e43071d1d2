#pragma once

#include "core/volume/label_set.h"

// Colours that can be told apart, from each other and from a grey image.

namespace limn {

/// The share of full light that an sRGB channel stands for.
double linearLight(std::uint8_t channel);

/// In Oklab, where black and white are 1 apart, and about 0.02 is just noticeable.
double distanceBetween(const Colour& a, const Colour& b);

/// The default one for that id, unless a label of the set has one that is too like it.
Colour freeColour(const LabelSet& labels, Label id);

/// Gives these labels colours that lie far from each other's, and from those of the rest.
LabelSet withColoursApart(LabelSet labels, const std::set<Label>& ids);

}  // namespace limn
