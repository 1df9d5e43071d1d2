#pragma once

#include <stop_token>

#include "core/volume/field.h"
#include "core/volume/label_layers.h"

namespace limn {

/// Each label's probability on some grid, worked out as it is asked for. Several threads call it at once.
struct Chances {
    Size3 size;
    /// The labels that have any, by their layer.
    std::map<int, std::vector<Label>> layers;
    /// It is 0 outside this box.
    std::function<Box(Label)> reachOf;
    std::function<Field(Label, const Box& part)> within;
};

/// Each voxel's likeliest label in each layer.
struct Decision {
    /// Throws Cancelled.
    static Decision from(const Chances& chances, const std::stop_token& stop);

    LabelLayers labels;
    /// As refinement gives it: 0 where a voxel's label is certain, to 255 where two are equally likely.
    LabelVolume uncertainty;
};

}  // namespace limn
