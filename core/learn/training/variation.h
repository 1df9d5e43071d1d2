#pragma once

#include "core/learn/training/example.h"
#include "core/learn/training/loss.h"

namespace limn {

struct TrainingBox {
    BoxInput boxInput;
    Target target;
};

/// Where one box comes from, or one slice of a flat box.
struct Draw {
    const Example* outer = nullptr;
    /// If given, a part of a box of this case is pasted into the other's.
    const Example* inner = nullptr;
    std::uint32_t seed = 0;
    /// From 0 to 1: how far beyond the usual the case is varied.
    double boldness = 0;
};

/// How many draws make a box.
std::size_t drawsPerBox(const Preparation& plan);

/// A box of the examples, as another patient or another scanner might have given it.
TrainingBox drawTrainingBox(std::span<const Draw> draws, const Preparation& plan);

}  // namespace limn
