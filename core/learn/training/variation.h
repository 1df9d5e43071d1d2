#pragma once

#include "core/learn/training/example.h"
#include "core/learn/training/loss.h"

namespace limn {

struct Exercise {
    Scenery scenery;
    Target target;
};

/// A box of the example, as another patient or another scanner might have given it.
Exercise drawExercise(const Example& example, const Preparation& plan, std::uint32_t seed);

}  // namespace limn
