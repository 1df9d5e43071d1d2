// parallel.h on threads that last only as long as withThreads(), for two places where TBB will not do.
// ThreadSanitizer cannot see TBB's synchronisation, and Python's data loaders fork.

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "core/base/parallel.h"

namespace limn {
namespace {

using Body = std::function<void(std::int64_t, std::int64_t)>;

/// One thread gives it loops, and works on them too.
class Team {
public:
    explicit Team(int size) : size_(size) {}

    int size() const { return size_; }

    void run(std::int64_t count, std::int64_t grain, const Body& body) {
        constexpr std::int64_t kPartsPerThread = 4;
        while (std::ssize(helpers_) + 1 < size_)
            helpers_.emplace_back([this](const std::stop_token& stop) { help(stop); });
        std::unique_lock lock(mutex_);
        body_ = &body;
        next_ = 0;
        count_ = count;
        step_ = std::max(grain, count / (kPartsPerThread * size_));
        posted_.notify_all();
        work(lock);
        finished_.wait(lock, [this] { return busy_ == 0; });
        if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
    }

    /// A loop within a loop stays on its thread.
    static inline thread_local bool inLoop = false;
    static inline thread_local Team* current = nullptr;

private:
    void help(const std::stop_token& stop) {
        current = this;
        std::unique_lock lock(mutex_);
        while (posted_.wait(lock, stop, [this] { return next_ < count_; })) work(lock);
    }

    void work(std::unique_lock<std::mutex>& lock) {
        inLoop = true;
        ++busy_;
        while (next_ < count_) {
            const std::int64_t begin = next_, end = next_ = std::min(count_, next_ + step_);
            lock.unlock();
            try {
                (*body_)(begin, end);
                lock.lock();
            } catch (...) {
                lock.lock();
                if (!failure_) failure_ = std::current_exception();
                next_ = count_;
            }
        }
        if (--busy_ == 0) finished_.notify_one();
        inLoop = false;
    }

    int size_;
    std::mutex mutex_;
    std::condition_variable_any posted_;
    std::condition_variable finished_;
    const Body* body_ = nullptr;
    std::int64_t next_ = 0, count_ = 0, step_ = 1;
    int busy_ = 0;
    std::exception_ptr failure_;
    std::vector<std::jthread> helpers_;
};

constexpr int kUsualThreads = 2;

}  // namespace

void parallelFor(std::int64_t count, std::int64_t grain, const Body& body) {
    grain = std::max<std::int64_t>(grain, 1);
    if (count <= 0) return;
    if (count <= grain || Team::inLoop) return body(0, count);
    if (Team::current != nullptr) return Team::current->run(count, grain, body);
    Team(kUsualThreads).run(count, grain, body);
}

void withThreads(int threads, const std::function<void()>& work) {
    Team team(std::max(threads, 1));
    Team* const outer = std::exchange(Team::current, &team);
    try {
        work();
    } catch (...) {
        Team::current = outer;
        throw;
    }
    Team::current = outer;
}

int threadCount() {
    return Team::current != nullptr ? Team::current->size() : kUsualThreads;
}

}  // namespace limn
