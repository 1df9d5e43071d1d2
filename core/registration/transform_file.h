#pragma once

#include "core/io/export.h"
#include "core/volume/transform.h"

// ITK's transform files, which Slicer and ANTs use too. `grid` is that of the fixed image, on which a
// deformation is kept. Calls throw InputError, and writing OutputError.

namespace limn {

std::span<const FileKind> transformKinds();

Transform readTransform(const std::filesystem::path& file, const Geometry& grid);
void writeTransform(const std::filesystem::path& file, const Transform& transform, const Geometry& grid);

/// Throws what writeTransform() would for this name, so that no work is done in vain.
void checkTransformName(const std::filesystem::path& file, bool deformable);

}  // namespace limn
