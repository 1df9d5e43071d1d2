#include "core/base/job.h"

#include <mutex>

namespace limn {

struct Job::State {
    /// Returns whether it was live. Waits for a post that is under way.
    bool end() {
        const std::scoped_lock lock(mutex);
        return std::exchange(live, false);
    }

    Post post;
    std::function<void()> stop;
    std::mutex mutex;
    bool live = true;
};

void Job::Link::send(std::function<void()> call) const {
    if (!state_) return;
    const std::scoped_lock lock(state_->mutex);
    if (!state_->live) return;
    state_->post([self = *this, call = std::move(call)] {
        if (self.live()) call();
    });
}

bool Job::Link::finish() const {
    return state_ && state_->end();
}

bool Job::Link::live() const {
    if (!state_) return false;
    const std::scoped_lock lock(state_->mutex);
    return state_->live;
}

Job::Job(Post post, std::function<void()> stop) : state_(std::make_shared<State>()) {
    state_->post = std::move(post);
    state_->stop = std::move(stop);
}

Job& Job::operator=(Job&& other) noexcept {
    if (this == &other) return *this;
    cancel();
    state_ = std::move(other.state_);
    return *this;
}

void Job::cancel() noexcept {
    if (state_ && state_->end() && state_->stop) state_->stop();
}

}  // namespace limn
