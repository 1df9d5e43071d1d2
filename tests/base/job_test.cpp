#include <doctest/doctest.h>

#include <atomic>
#include <optional>

#include "core/base/error.h"
#include "core/base/tasks.h"
#include "tests/support/event_queue.h"

namespace limn::test {
namespace {

TEST_CASE("a job's callbacks die with it, even those that are queued already") {
    EventQueue events;
    int calls = 0, stops = 0;
    std::optional<Job> job(std::in_place, events.post(), [&] { ++stops; });
    const Job::Link link = job->link();
    auto guarded = job->guard([&] { ++calls; });
    link.send([&] { ++calls; });
    events.runPending();
    guarded();
    CHECK(calls == 2);

    link.send([&] { ++calls; });
    SUBCASE("cancelled") {
        job->cancel();
    }
    SUBCASE("replaced") {
        *job = Job(events.post());
    }
    job.reset();
    link.send([&] { ++calls; });
    events.runPending();
    guarded();
    CHECK((calls == 2 && stops == 1 && !link.finish()));
}

struct Running {
    static void waitForStop(const Progress& progress) {
        while (!progress.stop.stop_requested()) std::this_thread::yield();
    }
    void finish() {
        events.runUntil([&] { return !tasks->busy(); });
    }

    EventQueue events;
    std::vector<std::string> failures;
    std::vector<int> results;
    std::function<void(int)> keep = [this](int result) { results.push_back(result); };
    std::optional<Tasks> tasks{
        std::in_place, events.post(),
        Tasks::Listeners{.failed = [this](const std::string& message) { failures.push_back(message); }}};
};

TEST_CASE_FIXTURE(Running, "of tasks that share a handle, the newest wins and the others are stopped") {
    Job job = tasks->start("Old", [](const Progress& progress) { return waitForStop(progress), 1; }, keep);
    job = tasks->start("New", [](const Progress&) { return 2; }, keep);
    finish();
    CHECK(results == std::vector{2});
    CHECK_FALSE(job.live());
}

TEST_CASE_FIXTURE(Running, "a task's failure is told once, and its cancellation not at all") {
    tasks->run("Fails", [](const Progress&) -> int { throw std::runtime_error("in the work"); }, keep);
    finish();
    tasks->run("Fails later", [](const Progress&) {}, [] { throw std::runtime_error("afterwards"); });
    tasks->run(
        "Stops",
        [](const Progress& progress) { return waitForStop(progress), throwIfStopped(progress.stop), 1; },
        keep);
    tasks->run("Ends anyway", [](const Progress& progress) { return waitForStop(progress), 2; }, keep);
    tasks->cancelAll();
    finish();
    CHECK(failures == std::vector<std::string>{"in the work", "afterwards"});
    CHECK(results == std::vector{2});
}

TEST_CASE_FIXTURE(Running, "tasks that are destroyed wait for their work, and call nobody") {
    std::atomic<bool> ended = false;
    tasks->run(
        "Long", [&](const Progress& progress) { return waitForStop(progress), ended = true, 1; }, keep);
    tasks.reset();
    events.runPending();
    CHECK((ended && results.empty()));
}

}  // namespace
}  // namespace limn::test
