#pragma once

#include <malloc.h>

#include <cstdint>

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
extern "C" std::size_t __sanitizer_get_current_allocated_bytes();
#endif

namespace limn::test {

/// What is allocated and not yet freed. Unlike the resident size, it leaves out what the allocator keeps.
inline std::int64_t heapBytesInUse() {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    return static_cast<std::int64_t>(__sanitizer_get_current_allocated_bytes());
#else
    const struct mallinfo heap = mallinfo();
    return std::int64_t{heap.uordblks} + heap.hblkhd;
#endif
}

}  // namespace limn::test
