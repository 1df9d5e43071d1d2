#pragma once

#include <array>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>

namespace limn {

/// The background thread for refinement and crop previews. Each lane holds only its newest task.
class Worker {
public:
    /// Refinement goes first: it stops a running preview, which then starts again from the beginning.
    enum class Lane : std::uint8_t { Refinement, Preview };

    /// Ends with Cancelled when it sees the stop request, and catches its other errors itself.
    using Task = std::function<void(std::stop_token)>;

    Worker();
    /// Stops the running task, and waits for it.
    ~Worker();

    /// Replaces the lane's waiting task, and stops its running one. Never waits.
    void submit(Lane lane, Task task);
    /// Drops the lane's waiting task, and stops its running one. Never waits.
    void cancel(Lane lane) { submit(lane, nullptr); }
    /// Returns once the lane has nothing running or waiting.
    void waitUntilIdle(Lane lane);

private:
    void serve();

    std::mutex mutex_;
    std::condition_variable changed_;
    std::array<Task, 2> waiting_;
    std::optional<Lane> running_;
    bool resumeRunning_ = false;
    bool closing_ = false;
    std::stop_source stopRunning_;
    std::thread thread_;
};

}  // namespace limn
