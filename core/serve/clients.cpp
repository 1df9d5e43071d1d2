#include "core/serve/clients.h"

#include <format>
#include <random>
#include <utility>

#include "core/platform/free_memory.h"

namespace limn::serve {

struct Clients::Seat {
    Seat(Kind of, Log told, Compute& compute, Turns& turns)
        : kind(of), log(std::move(told)), client(compute, turns, log) {}

    const Kind kind;
    const Log log;
    // Under Clients::mutex_.
    int visits = 0;
    Clock::time_point lastAction = Clock::now(), lastRequest = lastAction;

    std::mutex busy;
    Client client;
};

Clients::Visit::Visit(Clients& clients, const std::string& token, Purpose purpose)
    : clients_(clients), purpose_(purpose) {
    const std::scoped_lock lock(clients_.mutex_);
    const auto found = clients_.seats_.find(token);
    if (found == clients_.seats_.end())
        throw Refusal(Status::Gone, "The server does not know this client, or it was idle for too long",
                      "Connect again");
    seat_ = found->second;
    ++seat_->visits;
}

Clients::Visit::~Visit() {
    const std::scoped_lock lock(clients_.mutex_);
    --seat_->visits;
    seat_->lastRequest = Clock::now();
    if (purpose_ == Purpose::Heartbeat) return;
    seat_->lastAction = seat_->lastRequest;
    clients_.freed_ = true;
}

Client& Clients::Visit::client() {
    if (!lock_) lock_ = std::unique_lock(seat_->busy);
    return seat_->client;
}

Clients::Seconds Clients::Visit::idleTimeLeft() const {
    const std::scoped_lock lock(clients_.mutex_);
    return std::max<Seconds>(Seconds{0}, clients_.limits_.idle - (Clock::now() - seat_->lastAction));
}

const Log& Clients::Visit::log() const {
    return seat_->log;
}

Clients::Clients(Compute& compute, Turns& turns, const Limits& limits, Log log)
    : compute_(compute), turns_(turns), limits_(limits), log_(std::move(log)) {
    janitor_ = std::jthread([this](const std::stop_token& stop) {
        std::condition_variable_any never;
        std::unique_lock lock(mutex_);
        while (!never.wait_for(lock, stop, std::chrono::seconds(1), [&] { return stop.stop_requested(); })) {
            const bool freed = std::exchange(freed_, false);
            lock.unlock();
            if (freed) returnFreedMemory();
            expire(Clock::now());
            lock.lock();
        }
    });
}

std::string Clients::admit(Kind kind) {
    std::random_device random;
    std::string token = std::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
    std::unique_lock lock(mutex_);
    if (std::ssize(seats_) >= limits_.most)
        throw Refusal(Status::Full,
                      std::format("The server is full, with its limit of {} at once", limits_.most),
                      "Try again later, or start it with a larger --max-clients");
    const Log log = [this, number = ++admitted_](const std::string& text) {
        log_(std::format("Client {}: {}", number, text));
    };
    seats_.emplace(token, std::make_shared<Seat>(kind, log, compute_, turns_));
    lock.unlock();
    log(kind == Kind::ItkSnap ? "Connected, with ITK-SNAP's protocol."
                              : "Connected, with nnInteractive's protocol.");
    return token;
}

bool Clients::release(const std::string& token) {
    std::unique_lock lock(mutex_);
    const auto released = seats_.extract(token);
    freed_ = true;
    lock.unlock();
    if (released) released.mapped()->log("Left.");
    return !released.empty();
}

void Clients::expire(Clock::time_point now) {
    const bool lacksMemory = compute_.lentBytes() > compute_.mostToLend() / 2;
    std::vector<std::shared_ptr<Seat>> expired;
    std::unique_lock lock(mutex_);
    const bool hasRoom = !lacksMemory && std::ssize(seats_) < limits_.most;
    std::erase_if(seats_, [&](const auto& entry) {
        const Seat& seat = *entry.second;
        const bool isUp =
            seat.kind == Kind::ItkSnap
                ? now - seat.lastAction > limits_.idle * (hasRoom ? kPatience : 1)
                : now - seat.lastAction > limits_.idle || now - seat.lastRequest > limits_.silent;
        if (!isUp || seat.visits > 0) return false;
        expired.push_back(entry.second);
        freed_ = true;
        return true;
    });
    lock.unlock();
    for (const auto& seat : expired) seat->log("Expired.");
}

}  // namespace limn::serve
