#include "core/base/parallel.h"

#include <algorithm>

#ifdef LIMN_PLAIN_THREADS

#include <future>
#include <utility>
#include <vector>

namespace limn {
namespace {
thread_local int threadLimit = 2;
}

void parallelFor(std::int64_t count, std::int64_t grain,
                 const std::function<void(std::int64_t, std::int64_t)>& body) {
    if (count <= 0) return;
    const std::int64_t parts =
        std::clamp<std::int64_t>(count / std::max<std::int64_t>(grain, 1), 1, threadLimit);
    std::vector<std::future<void>> others;
    for (std::int64_t part = 1; part < parts; ++part) {
        others.push_back(
            std::async(std::launch::async, body, count * part / parts, count * (part + 1) / parts));
    }
    body(0, count / parts);
    for (auto& other : others) other.get();
}

void withThreads(int threads, const std::function<void()>& work) {
    std::async(std::launch::async, [&] {
        threadLimit = threads;
        work();
    }).get();
}

int threadCount() {
    return threadLimit;
}

}  // namespace limn

#else

#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

namespace limn {

void parallelFor(std::int64_t count, std::int64_t grain,
                 const std::function<void(std::int64_t, std::int64_t)>& body) {
    if (count <= 0) return;
    if (count <= grain) return body(0, count);
    using Range = tbb::blocked_range<std::int64_t>;
    tbb::parallel_for(Range(0, count, static_cast<std::size_t>(std::max<std::int64_t>(grain, 1))),
                      [&](const Range& range) { body(range.begin(), range.end()); });
}

void withThreads(int threads, const std::function<void()>& work) {
    tbb::task_arena(threads).execute(work);
}

int threadCount() {
    return tbb::this_task_arena::max_concurrency();
}

}  // namespace limn

#endif
