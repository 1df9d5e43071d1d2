#pragma once

#include "core/io/arrays/ome_plan.h"

// A Zarr group may keep a copy of all the metadata below it. Readers that find one see nothing else.

namespace limn {

/// Enters a folder's new metadata in the copies of the groups above it. Throws InputError and OutputError.
void enterInConsolidated(const std::filesystem::path& folder, const MetadataFiles& files);
/// The same for a folder that has been replaced whole, so that all else within it has gone.
void replaceInConsolidated(const std::filesystem::path& folder, const MetadataFiles& files);

}  // namespace limn
