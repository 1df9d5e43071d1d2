#pragma once

#include "core/refine/search/estimate.h"
#include "core/refine/search/search.h"

namespace limn {

/// The estimate as one patch.
Patch plainPatch(const Estimate& estimate);

/// Where an estimate's cells are much larger than voxels, overlapping halves of its box, each seen again with
/// the estimate as its guess. Otherwise its plain patch.
std::vector<Patch> detailedPatches(const SearchInput& input, const Estimate& estimate, Label label);

}  // namespace limn
