#include "core/compute/worker.h"

#include <utility>

#include "core/base/error.h"

namespace limn {
namespace {

std::size_t slotOf(Worker::Lane lane) {
    return static_cast<std::size_t>(lane);
}

bool runsToTheEnd(const Worker::Task& task, const std::stop_token& stop) {
    try {
        task(stop);
        return true;
    } catch (const Cancelled&) {
        return false;
    }
}

}  // namespace

Worker::Worker() : thread_([this] { serve(); }) {}

Worker::~Worker() {
    {
        const std::scoped_lock lock(mutex_);
        closing_ = true;
        stopRunning_.request_stop();
    }
    changed_.notify_all();
    thread_.join();
}

void Worker::submit(Lane lane, Task task) {
    const std::scoped_lock lock(mutex_);
    if (running_ == lane) resumeRunning_ = false;
    if (running_ == lane || (running_ == Lane::Preview && task)) stopRunning_.request_stop();
    std::swap(waiting_[slotOf(lane)], task);
    changed_.notify_all();
}

void Worker::waitUntilIdle(Lane lane) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return running_ != lane && !waiting_[slotOf(lane)]; });
}

void Worker::serve() {
    std::unique_lock lock(mutex_);
    while (true) {
        changed_.wait(lock, [&] { return closing_ || waiting_[0] || waiting_[1]; });
        if (closing_) return;
        const Lane lane = waiting_[slotOf(Lane::Refinement)] ? Lane::Refinement : Lane::Preview;
        Task task = std::exchange(waiting_[slotOf(lane)], nullptr);
        running_ = lane;
        resumeRunning_ = true;
        stopRunning_ = {};
        const std::stop_token stop = stopRunning_.get_token();

        lock.unlock();
        const bool finished = runsToTheEnd(task, stop);
        lock.lock();

        if (!finished && resumeRunning_ && stop.stop_requested()) waiting_[slotOf(lane)] = std::move(task);
        running_.reset();
        changed_.notify_all();
    }
}

}  // namespace limn
