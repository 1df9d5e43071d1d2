#pragma once

#include <functional>

#include "core/compute/compute.h"
#include "core/crops/crop_sampler.h"

namespace limn {

/// One crop, in buffers that the next one reuses.
struct Crop {
    CropPlacement placement;
    /// Real-world values.
    std::span<const float> image;
    std::span<const Label> labels;
};

using CropSink = std::function<void(const Crop&)>;

/// Cuts the sampler's crops from number `first` up to `end`, or else its count, and hands each to `sink`
/// once, in order. The crops are the same on every device and within every budget; beyond the budget, the
/// host holds one crop. Throws Cancelled, BudgetError, and whatever `sink` throws.
RunReport streamCrops(Compute& compute, const CropSampler& sampler, const CropSink& sink,
                      const std::stop_token& stop = {}, std::int64_t first = 0,
                      std::optional<std::int64_t> end = {});

}  // namespace limn
