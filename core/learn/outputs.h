#pragma once

#include <algorithm>

#include "core/learn/box_cutter.h"

// `ids` is as from Preparation::outputs().

namespace limn {

/// A plane for each of the network's outputs.
using Outputs = std::vector<Plane>;

/// Calls visit(first, count) with the outputs of each layer.
template <typename Visit>
void forEachLayer(const std::vector<Label>& ids, const Visit& visit) {
    for (auto first = ids.begin(); first != ids.end();) {
        const auto end = std::find(first + 1, ids.end(), kNoLabel);
        visit(first - ids.begin(), end - first);
        first = end;
    }
}

/// From logits to probabilities, which add up to 1 in each layer. None is 0.
void takeSoftmax(Outputs& logits, const std::vector<Label>& ids);

}  // namespace limn
