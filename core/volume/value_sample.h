#pragma once

#include <vector>

#include "core/volume/image.h"

namespace limn {

/// Some of an image's finite real-world values, from all over it. They are the same every time.
std::vector<double> finiteSamples(const Image& image);

/// Whether they hold air and soft tissue where a CT has them, and little between.
bool lookLikeHounsfield(std::span<const double> values);

}  // namespace limn
