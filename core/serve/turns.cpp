#include "core/serve/turns.h"

#include <future>

#include "core/base/parallel.h"
#include "core/serve/exchange.h"

namespace limn::serve {

/// The head of the queue, which is waited for.
class Turns::Place {
public:
    explicit Place(Turns& turns) : turns_(turns) {
        std::unique_lock lock(turns_.mutex_);
        turns_.moved_.wait(lock, [this, ticket = turns_.nextTicket_++] { return turns_.served_ == ticket; });
    }
    Place(const Place&) = delete;
    Place& operator=(const Place&) = delete;
    ~Place() {
        const std::scoped_lock lock(turns_.mutex_);
        ++turns_.served_;
        turns_.moved_.notify_all();
    }

    bool othersWait() const {
        const std::scoped_lock lock(turns_.mutex_);
        return turns_.nextTicket_ > turns_.served_ + 1;
    }

private:
    Turns& turns_;
};

void Turns::run(const Worker::Task& work, const std::function<bool()>& isAbandoned) {
    using Clock = std::chrono::steady_clock;
    constexpr std::chrono::milliseconds kWatchTime{20};
    const Clock::time_point deadline = Clock::now() + times_.most;
    for (auto turn = times_.firstTurn; Clock::now() < deadline; turn += times_.firstTurn / 2) {
        const Place place(*this);
        if (isAbandoned()) throw Cancelled();
        std::stop_source stop;
        const auto task = std::make_shared<std::packaged_task<void()>>(
            [&] { withThreads(threads_, [&] { work(stop.get_token()); }); });
        std::future<void> end = task->get_future();
        const Clock::time_point start = Clock::now();
        worker_.submit(Worker::Lane::Refinement, [task](const std::stop_token&) { (*task)(); });
        while (end.wait_for(kWatchTime) != std::future_status::ready) {
            const Clock::time_point now = Clock::now();
            if (now > deadline || (now > start + turn && place.othersWait()) || isAbandoned())
                stop.request_stop();
        }
        try {
            return end.get();
        } catch (const Cancelled&) {
            if (!stop.stop_requested()) throw;
        }
    }
    throw Refusal(Status::TooHard, "Refining this took too long, and was given up",
                  "Mark one structure at a time with a few strokes, or wait until the server is less busy");
}

}  // namespace limn::serve
