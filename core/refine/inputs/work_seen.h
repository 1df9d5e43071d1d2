#pragma once

#include "core/volume/label_volume.h"

namespace limn {

/// The user's work as an earlier result saw it, which tells whether that result still holds.
struct WorkSeen {
    LabelVolume scribbles, labels;

    bool sameWithin(const WorkSeen& other, const Box& box) const;
};

}  // namespace limn
