#pragma once

#include "core/io/study.h"
#include "core/io/volumes/volume_reader.h"

namespace limn {

/// A header with the geometry, and all that follows from the placement. The sform wins over the qform.
/// Throws InputError.
VolumeHeader placeNifti(const std::filesystem::path& file, const Size3& size,
                        const NiftiPlacement& placement);

/// The source's own placement if that still holds, or else one that gives the study's geometry.
NiftiPlacement niftiPlacementOf(const Study& study);

}  // namespace limn
