#pragma once

#include <filesystem>

#include "core/base/progress.h"
#include "core/volume/geometry.h"
#include "core/volume/label_layers.h"
#include "core/volume/label_set.h"

namespace limn {

/// A label's closed surface, halfway between its voxels and the others.
struct LabelSurface {
    LabelInfo label;
    std::vector<WorldPoint> points;
    /// Anticlockwise, seen from outside.
    std::vector<std::array<std::uint32_t, 3>> triangles;
};

/// Of the visible labels. `names` must list every id that the labels hold, with its layer. Throws Cancelled.
std::vector<LabelSurface> surfacesOf(const Geometry& geometry, const LabelLayers& labels,
                                     const LabelSet& names, const Progress& progress);

// Each writes atomically, and throws OutputError and Cancelled.

/// Binary, in LPS millimetres.
void writeStl(const std::filesystem::path& file, std::span<const LabelSurface> surfaces,
              const std::stop_token& stop);
/// In LPS millimetres, with an object for each label. Their colours go into a .mtl file of the same name.
void writeObj(const std::filesystem::path& file, std::span<const LabelSurface> surfaces,
              const std::stop_token& stop);
/// glTF 2.0 in one binary file, with a node for each label. As that format asks, it counts in metres, and the
/// patient stands upright along y and faces z.
void writeGlb(const std::filesystem::path& file, std::span<const LabelSurface> surfaces,
              const std::stop_token& stop);
/// The same as text.
void writeGltf(const std::filesystem::path& file, std::span<const LabelSurface> surfaces,
               const std::stop_token& stop);

}  // namespace limn
