#pragma once

#include "core/io/volumes/volume_reader.h"
#include "core/volume/class_scores.h"

namespace limn {

/// Reads a model's scores from `position` onto `grid`, a class at a time. The first of several channels is
/// the background if it looks so; otherwise channel n is label n, with a warning. Throws InputError and
/// Cancelled.
ClassScores readScores(const std::filesystem::path& file, VolumeReader& reader, const Geometry& position,
                       const Geometry& grid, Warnings& warnings, const Progress& progress);

}  // namespace limn
