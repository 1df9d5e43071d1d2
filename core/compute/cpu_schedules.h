#pragma once

#include "core/kernels/convolve.h"
#include "core/kernels/crf.h"

// The two kernels that take nearly all of the CPU's time, on the widest vectors that it has. Where it has
// fused multiply-add (AVX2 on), their results equal the kernels' own per-item code bit for bit.

namespace limn {

void runVectorised(const Convolve& layer);
void runVectorised(const CrfStep& step);

}  // namespace limn
