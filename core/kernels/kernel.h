#pragma once

#include <variant>

#include "core/kernels/clear.h"
#include "core/kernels/convolve.h"
#include "core/kernels/crf.h"
#include "core/kernels/cut_crops.h"
#include "core/kernels/features.h"
#include "core/kernels/ranking.h"
#include "core/kernels/resample.h"

namespace limn {

/// Everything that a device can run. A kernel is a plain struct of spans and numbers, with either
///  - count() and operator()(item), and optionally run(begin, end) as a faster way for the CPU; or
///  - extent() and operator()(Index3), and optionally row(y, z) as a faster way for the CPU.
/// Items are independent of each other. A back end may have a faster schedule for a kernel, with the same
/// result.
struct Kernel
    : std::variant<Clear, ReadLevels, Resample, PickSamples, PoolMarks, BlurFields, Features, Convolve,
                   Logits, StampBricks, StartRanking, RankLabel, FinishRanking, CrfStep, Decide, CutCrops> {
    using variant::variant;

    template <typename Visitor>
    void visit(const Visitor& visitor) const {
        std::visit(visitor, static_cast<const variant&>(*this));
    }
};

template <typename K>
concept GridKernel = requires(const K& kernel) { kernel.extent(); };

}  // namespace limn
