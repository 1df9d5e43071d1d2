#include "core/compute/instruction_sets.h"

#include <algorithm>
#include <array>
#include <stdexcept>
#include <string>

#include <hwy/targets.h>

namespace limn {
namespace {

struct Target {
    std::string_view name;
    std::int64_t bit;
};
constexpr std::array<Target, 4> kTargets{
    {{"sse2", HWY_SSE2}, {"avx2", HWY_AVX2}, {"avx512", HWY_AVX3}, {"avx512-vnni", HWY_AVX3_DL}}};

}  // namespace

std::string_view nameOf(InstructionSet set) {
    return kTargets[static_cast<std::size_t>(set)].name;
}

std::vector<InstructionSet> instructionSets() {
    static const std::int64_t supported = hwy::SupportedTargets();  // before any is switched off
    std::vector<InstructionSet> sets;
    for (std::size_t i = 0; i < kTargets.size(); ++i) {
        if ((supported & kTargets[i].bit) != 0) sets.push_back(static_cast<InstructionSet>(i));
    }
    return sets;
}

void useInstructionSet(InstructionSet set) {
    if (std::ranges::count(instructionSets(), set) == 0)
        throw std::invalid_argument("this CPU lacks " + std::string(nameOf(set)));
    hwy::DisableTargets(kTargets[static_cast<std::size_t>(set)].bit - 1);  // better targets have lower bits
}

}  // namespace limn
