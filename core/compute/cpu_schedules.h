#pragma once

#include "core/kernels/kernel.h"

// How the CPU runs kernels, on the widest vectors that it has. Whichever those are, the results equal the
// kernels' own per-item code bit for bit.

namespace limn {

void runVectorised(const Convolve& layer);
void runVectorised(const CrfStep& step);
/// Any kernel, in plain loops that are compiled for each instruction set.
void runInLoops(const Kernel& kernel);

}  // namespace limn
