#pragma once

#include "core/serve/client.h"

namespace limn::serve {

/// Who is connected, and for how long. Any thread may call it.
class Clients {
    struct Seat;

public:
    using Clock = std::chrono::steady_clock;
    using Seconds = std::chrono::duration<double>;

    struct Limits {
        int most = 16;
        /// How long a client may go without a prompt.
        Seconds idle{600};
        /// How long one with a heartbeat may go without any request.
        Seconds silent{60};
    };
    enum class Kind : bool {
        /// It has a heartbeat, and comes back by itself after it has expired.
        NnInteractive,
        /// It has neither, so it may be idle for kPatience times as long while the server has room.
        ItkSnap,
    };
    static constexpr int kPatience = 12;
    /// Only an action puts off the idle time-out.
    enum class Purpose : bool { Heartbeat, Action };

    /// A request's use of a client, which does not expire meanwhile.
    class Visit {
    public:
        Visit(Clients& clients, const std::string& token, Purpose purpose);
        Visit(const Visit&) = delete;
        Visit& operator=(const Visit&) = delete;
        ~Visit();

        /// Waits until the client's earlier requests have ended. Read the body first.
        Client& client();
        Seconds idleTimeLeft() const;
        const Log& log() const;

    private:
        Clients& clients_;
        Purpose purpose_;
        std::shared_ptr<Seat> seat_;
        std::unique_lock<std::mutex> lock_;
    };

    Clients(Compute& compute, Turns& turns, const Limits& limits, Log log);

    const Limits& limits() const { return limits_; }
    Compute& compute() const { return compute_; }

    /// Returns the new client's token. Throws Refusal if there are too many.
    std::string admit(Kind kind);
    /// False if there is no such client.
    bool release(const std::string& token);
    /// Lets go of those whose time is up. A thread of its own does so every second.
    void expire(Clock::time_point now);

private:
    Compute& compute_;
    Turns& turns_;
    Limits limits_;
    Log log_;
    std::mutex mutex_;
    std::map<std::string, std::shared_ptr<Seat>> seats_;
    std::int64_t admitted_ = 0;
    /// Whether memory has been freed since it was last handed back to the system.
    bool freed_ = false;
    std::jthread janitor_;
};

}  // namespace limn::serve
