#pragma once

#include <doctest/doctest.h>

#include <cstdlib>

#include "core/compute/compute.h"
#include "core/compute/instruction_sets.h"
#include "gpu/cuda_driver.h"
#include "tests/support/stand_in_gpu.h"

namespace limn::test {

/// The machine's GPU, or null. With LIMN_REQUIRE_GPU set, its absence fails the test.
inline std::shared_ptr<GpuDriver> realGpu() {
    static const std::shared_ptr<GpuDriver> driver = makeCudaDriver();
    const bool present = Compute(driver).gpuStatus().has_value();
    REQUIRE((present || std::getenv("LIMN_REQUIRE_GPU") == nullptr));
    return present ? driver : nullptr;
}

/// The stand-in, and the machine's GPU if it has one.
inline std::vector<std::shared_ptr<GpuDriver>> gpus() {
    std::vector<std::shared_ptr<GpuDriver>> all{std::make_shared<StandInGpu>()};
    if (auto real = realGpu()) all.push_back(std::move(real));
    return all;
}

/// Calls work() with the CPU's kernels kept to each of its instruction sets, the best last.
template <typename Work>
void withEveryInstructionSet(const Work& work) {
    for (const InstructionSet set : instructionSets()) {
        INFO(nameOf(set));
        useInstructionSet(set);
        work();
    }
}

/// Runs a job on the CPU with each instruction set, and then on each of gpus(), checking that it really ran
/// there.
inline void onEveryDevice(const Compute::Job& job) {
    withEveryInstructionSet([&] { Compute().run(job); });
    for (const auto& gpu : gpus()) CHECK(Compute(gpu).run(job).device == DeviceKind::Cuda);
}

}  // namespace limn::test
