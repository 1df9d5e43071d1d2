#pragma once

#include "core/io/volumes/volume_reader.h"

// The header field that tells which time points' labels were carried, with a 1 or a 0 for each.

namespace limn {

void noteCarried(const LabelsInTime& frames, HeaderFields& fields);
void markCarried(const HeaderFields& fields, LabelsInTime& frames);

/// The same as a line of text, for a format with no fields. Empty if no frame is carried.
std::string carriedComment(const LabelsInTime& frames);
void markCarried(std::string_view comment, LabelsInTime& frames);

}  // namespace limn
