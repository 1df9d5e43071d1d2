#pragma once

#include <string>

#include "core/crops/crop_sampler.h"

namespace limn {

/// Python that defines `transform`, the MONAI transform that draws crops as the request does. It takes a
/// dictionary with channel-first "image" and "label". MONAI has its own random numbers, so its crops have the
/// same distribution but are not the same ones. Throws InputError for unusable settings.
std::string monaiTransform(const CropRequest& request);

}  // namespace limn
