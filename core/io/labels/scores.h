#pragma once

#include "core/io/volumes/volume_reader.h"
#include "core/volume/class_scores.h"

namespace limn {

/// Reads a model's scores from `position` onto `grid`, a class at a time. See scoresOf(). Throws InputError
/// and Cancelled.
ClassScores readScores(const std::filesystem::path& file, VolumeReader& reader, const Geometry& position,
                       const Geometry& grid, Warnings& warnings, const Progress& progress);

}  // namespace limn
