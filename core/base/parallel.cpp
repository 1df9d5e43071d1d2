#include "core/base/parallel.h"

#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>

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
