#pragma once

#include <functional>
#include <memory>
#include <utility>

namespace limn {

/// Queues a call for the thread that owns a job, and returns without making it. Any thread may call it.
using Post = std::function<void(std::function<void()>)>;

/// The handle of background work, or of anything else that calls back later. Once it is cancelled, replaced
/// or destroyed, the work is asked to stop and none of its callbacks is made. It belongs to one thread.
class Job {
    struct State;

public:
    /// What the work keeps, to reach its owner. Any thread may use it.
    class Link {
    public:
        /// Queues a call for the owner's thread, which makes it only if the job is still live by then.
        void send(std::function<void()> call) const;
        /// On the owner's thread: ends the job as done, and returns whether it was still live.
        bool finish() const;
        bool live() const;

    private:
        friend Job;
        explicit Link(std::shared_ptr<State> state) : state_(std::move(state)) {}

        std::shared_ptr<State> state_;
    };

    /// Is not live.
    Job() = default;
    /// `post` is not used once the job has ended. `stop` is called if it is cancelled, and must not wait.
    explicit Job(Post post, std::function<void()> stop = {});
    Job(Job&&) noexcept = default;
    Job& operator=(Job&& other) noexcept;
    ~Job() { cancel(); }

    bool live() const { return link().live(); }
    Link link() const { return Link(state_); }
    void cancel() noexcept;

    /// Makes a callback for the owner's thread, which does nothing once the job has ended.
    template <typename Call>
    auto guard(Call call) const {
        return [owner = link(), call = std::move(call)](auto&&... arguments) mutable {
            if (owner.live()) call(std::forward<decltype(arguments)>(arguments)...);
        };
    }

private:
    std::shared_ptr<State> state_;
};

}  // namespace limn
