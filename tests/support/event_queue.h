#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <stdexcept>

#include "core/base/job.h"

namespace limn::test {

/// Stands in for the GUI thread's event loop.
class EventQueue {
public:
    Post post() {
        return [this](std::function<void()> call) {
            const std::scoped_lock lock(mutex_);
            calls_.push_back(std::move(call));
            arrived_.notify_one();
        };
    }

    /// Makes the calls that have arrived.
    void runPending() {
        while (runOne(std::chrono::seconds(0))) {
        }
    }

    /// Makes calls until the condition holds. Throws if none arrives for a minute.
    void runUntil(const std::function<bool()>& condition) {
        while (!condition()) {
            if (!runOne(std::chrono::seconds(60))) throw std::runtime_error("nothing more was posted");
        }
    }

private:
    bool runOne(std::chrono::seconds patience) {
        std::unique_lock lock(mutex_);
        if (!arrived_.wait_for(lock, patience, [&] { return !calls_.empty(); })) return false;
        const std::function<void()> call = std::move(calls_.front());
        calls_.pop_front();
        lock.unlock();
        call();
        return true;
    }

    std::mutex mutex_;
    std::condition_variable arrived_;
    std::deque<std::function<void()>> calls_;
};

}  // namespace limn::test
