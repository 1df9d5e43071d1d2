#pragma once

#include "core/io/volumes/volume_reader.h"

// The header field that tells which time points' labels were carried, with a 1 or a 0 for each.

namespace limn {

void noteCarried(const LabelsInTime& frames, HeaderFields& fields);
void markCarried(const HeaderFields& fields, LabelsInTime& frames);

}  // namespace limn
