#pragma once

#include "core/learn/training/trainable_network.h"

namespace limn {

/// What one box should come out as.
struct Target {
    /// 1 for the cells that count, and 0 for the rest.
    Plane weight;
    /// Each output's share of each cell. Those of the backgrounds are left empty, as are those that are all
    /// 0.
    Outputs shares;
    /// For each output, 1 in the cells whose case does not say where that label is, so that the background
    /// may hide it. Empty if there are none.
    Outputs unknown;
};

/// Cross-entropy, plus 1 less the labels' mean Dice over the batch. Neither pulls at a small label that has
/// been given up, so each label also has a cross-entropy over its own cells, which fades as its Dice rises.
/// Replaces the logits by the gradient.
/// `outputs` is as from Preparation::outputs().
void takeLossGradient(std::vector<Outputs>& logits, const std::vector<Target>& targets,
                      const std::vector<Label>& outputs);

}  // namespace limn
