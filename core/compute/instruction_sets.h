#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace limn {

/// The vector instructions that the CPU's kernels are compiled for, from the slowest.
enum class InstructionSet : std::uint8_t { Sse2, Avx2, Avx512, Avx512Vnni };

std::string_view nameOf(InstructionSet set);

/// Those that this CPU has. The kernels use the last.
std::vector<InstructionSet> instructionSets();

/// Keeps the whole process to one of them, for tests and benchmarks. No job may be running.
void useInstructionSet(InstructionSet set);

}  // namespace limn
