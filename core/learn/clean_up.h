#pragma once

#include "core/learn/model.h"
#include "core/volume/field.h"

namespace limn {

/// Cells with more than this chance hold a part together, so that a thin or unsure stretch does not split it.
inline constexpr float kFaint = 0.2F;

/// How many parts a label has. Crumbs do not count.
int partsOf(const Field& share);

/// A label that had the same number of parts in every finished case keeps that many: its surest.
Shares cleanedUp(Shares chances, const Preparation& plan, const Box& grid);

}  // namespace limn
