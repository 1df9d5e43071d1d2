#pragma once

#include <cstdint>
#include <functional>

namespace limn {

/// Calls body(begin, end) on disjoint ranges that cover [0, count), on several threads. `grain` is
/// the fewest items worth a thread. An exception from `body` reaches the caller.
void parallelFor(std::int64_t count, std::int64_t grain,
                 const std::function<void(std::int64_t, std::int64_t)>& body);

/// Calls body(i) for each i in [0, count), on several threads. For items that are each worth a thread.
template <typename Body>
void parallelEach(std::int64_t count, const Body& body) {
    parallelFor(count, 1, [&](std::int64_t begin, std::int64_t end) {
        for (std::int64_t i = begin; i < end; ++i) body(i);
    });
}

/// Runs `work`, whose parallel loops use at most `threads` threads.
void withThreads(int threads, const std::function<void()>& work);

/// How many threads a parallel loop started here may use.
int threadCount();

}  // namespace limn
