#pragma once

#include <cstdint>

namespace limn {

/// The bytes that this process could still take without swapping or passing its control group's limit.
std::int64_t freeHostMemory();

/// Hands the system the pages that the allocator has kept of freed memory.
void returnFreedMemory();

}  // namespace limn
