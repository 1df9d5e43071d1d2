#pragma once

#include "core/refine/search/look.h"
#include "core/refine/search/search.h"

namespace limn {

/// The look as one patch.
Patch plainPatch(const Look& look);

/// Where a look's cells are much larger than voxels, overlapping halves of its box, each seen again with the
/// look as its guess. Otherwise its plain patch.
std::vector<Patch> detailedPatches(const SearchInput& input, const Look& look, Label label);

}  // namespace limn
