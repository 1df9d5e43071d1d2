#pragma once

#include <string>
#include <vector>

#include "core/volume/image.h"

namespace limn::test {

/// In nnInteractive's format, as its client writes it. `type` is NumPy's name.
std::string packed(std::span<const std::byte> voxels, const Size3& size, const std::string& type);
std::string packed(const Image& image);

std::string zipped(std::span<const std::byte> bytes);

/// Reads the bytes as an image and as a mask, within a small budget. False if they are refused; any other
/// exception is a fault.
bool acceptsArray(std::string_view bytes);
/// Arrays of several types and shapes, to damage.
std::vector<std::string> soundArrays();

}  // namespace limn::test
