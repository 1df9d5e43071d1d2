#pragma once

#include <optional>
#include <string>

#include "core/volume/label_set.h"

// The label table in a NIfTI extension, as Connectome Workbench and TotalSegmentator write it.

namespace limn {

/// Nothing if the XML is malformed.
std::optional<LabelSet> parseCaretTable(const std::string& xml);
/// Empty if no label has a name of its own.
std::string formatCaretTable(const LabelSet& labels);

}  // namespace limn
