#pragma once

#include <functional>
#include <span>

#include "core/volume/case_image.h"
#include "core/volume/label_volume.h"

namespace limn {

/// The number of the image to follow some labels in. That is the first, unless they stand out from what lies
/// round them far more clearly in another that changes with time, as nuclei do in their own channel. `box`
/// holds them.
std::size_t clearestImage(std::span<const CaseImage> images, int timePoint, const LabelVolume& labels,
                          const Box& box, const std::function<bool(Label)>& isWanted);

}  // namespace limn
