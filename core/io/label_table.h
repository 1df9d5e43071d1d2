#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "core/volume/label_set.h"

namespace limn {

enum class LabelTableFormat : std::uint8_t { ItkSnap, Slicer, SlicerCsv };

/// Reads an ITK-SNAP label description file or a Slicer colour table, which may be a CSV, and tells which by
/// its rows. Throws InputError, which names the line.
LabelSet readLabelTable(const std::filesystem::path& file);

/// As readLabelTable. `file` is only named in errors.
LabelSet parseLabelTable(std::string_view text, const std::filesystem::path& file);

std::string formatLabelTable(const LabelSet& labels, LabelTableFormat format);

}  // namespace limn
