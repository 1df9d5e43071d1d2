#pragma once

#include "core/volume/overlap.h"

namespace limn::test {

inline double diceOf(const LabelLayers& first, const LabelLayers& second, Label id) {
    const LabelVolume a = only(Flattened(first).labels, {id}), b = only(Flattened(second).labels, {id});
    return 2.0 * static_cast<double>(sharedVoxels(a, b)[id]) /
           static_cast<double>(a.census()[id].voxels + b.census()[id].voxels);
}

}  // namespace limn::test
