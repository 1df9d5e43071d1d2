#pragma once

#include "core/volume/image.h"

namespace limn {

/// A spacing for a whole image that came without one, of which only the proportions mean anything.
///
/// Tissue looks much the same in every direction, so along an axis of thick slices the values change as much
/// in one step as they do in several along the others. Long structures imitate that, so the image's shape
/// must agree: slices are never taken for so thick that their stack would be higher than it is wide.
Spacing estimateProportions(const Image& image);

}  // namespace limn
