#pragma once

#include "core/base/progress.h"
#include "core/volume/image.h"
#include "core/volume/transform.h"

// Calls throw Cancelled, and any thread may make them.

namespace limn {

enum class RegistrationKind : std::uint8_t { Rigid, Affine, Deformable };

/// Nothing was moved.
class RegistrationFailed : public InputError {
public:
    explicit RegistrationFailed(const std::string& cause, const std::string& remedy)
        : InputError("The registration has failed: " + cause, remedy) {}
};

/// Finds where `moving` belongs on `fixed`, which may be of another modality. `start` is a hint. Throws
/// RegistrationFailed.
Transform registerImage(const Image& moving, const Image& fixed, RegistrationKind kind,
                        const Affine& start = {}, const Progress& progress = {});

/// By a quick look, about how many millimetres two images lie apart. Nothing if they line up, or if that
/// cannot be told.
std::optional<double> misalignmentOf(const Image& moving, const Image& fixed, const Progress& progress = {});

/// The mean distance by which two transforms differ on a grid, in millimetres.
double distanceBetween(const Transform& a, const Transform& b, const Geometry& grid);

}  // namespace limn
