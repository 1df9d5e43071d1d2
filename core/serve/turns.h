#pragma once

#include <chrono>

#include "core/compute/worker.h"

namespace limn::serve {

/// Lets the clients' refinements take turns on one thread, in the order of their coming.
/// One that outlasts its turn while others wait is stopped, and goes to the back. It loses only the step that
/// it was in. As that may be a long one, each of its turns is longer by half of the first.
class Turns {
public:
    struct Times {
        std::chrono::milliseconds firstTurn{2000};
        /// From its coming. nnInteractive's client stops waiting after a minute.
        std::chrono::milliseconds most{45000};
    };

    /// `threads` is for the work's parallel loops.
    Turns(int threads, const Times& times) : threads_(threads), times_(times) {}

    /// Returns once the work has run to its end, and passes on what it throws. Throws Refusal if it takes too
    /// long, and Cancelled once isAbandoned() holds. The work throws Cancelled when it is asked to stop,
    /// and is then called again.
    void run(const Worker::Task& work, const std::function<bool()>& isAbandoned);

private:
    class Place;

    int threads_;
    Times times_;
    std::mutex mutex_;
    std::condition_variable moved_;
    std::uint64_t nextTicket_ = 0, served_ = 0;
    Worker worker_;
};

}  // namespace limn::serve
