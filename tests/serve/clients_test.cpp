#include "core/serve/clients.h"

#include <doctest/doctest.h>

#include <atomic>
#include <latch>
#include <list>

#include "core/base/progress.h"
#include "tests/support/phantom.h"

namespace limn::test {
namespace {

using namespace serve;
using namespace std::chrono_literals;

struct BareRequest : Request {
    std::string header(const std::string&) const override { return {}; }
    std::vector<std::string> values(const std::string&) const override { return {}; }
    std::string id() const override { return {}; }
    Upload upload(std::int64_t) override { throw std::logic_error("it has no body"); }
    bool isAbandoned() const override { return abandoned; }

    bool abandoned = false;
};

struct Served {
    bool knows(const std::string& token) {
        try {
            const Clients::Visit visit(clients, token, Clients::Purpose::Heartbeat);
            return true;
        } catch (const Refusal&) {
            return false;
        }
    }

    Compute compute;
    Turns turns{2, {}};
    Clients clients{compute, turns, {.most = 3}, [](const std::string&) {}};
    BareRequest request;
};

void runUntilStopped(const std::stop_token& stop) {
    for (;; std::this_thread::sleep_for(1ms)) throwIfStopped(stop);
}

}  // namespace

TEST_CASE("long work makes way for others, and then runs to its end") {
    Turns turns(2, {.firstTurn = 1ms});
    std::latch started(1);
    std::atomic<bool> otherRan = false;
    int attempts = 0;
    std::jthread slow([&] {
        const auto work = [&](const std::stop_token& stop) {
            if (++attempts == 1) started.count_down();
            if (!otherRan) runUntilStopped(stop);
        };
        turns.run(work, [] { return false; });
    });
    started.wait();
    turns.run([&](const std::stop_token&) { otherRan = true; }, [] { return false; });
    slow.join();
    CHECK(attempts == 2);
}

TEST_CASE("work ends when it takes too long, or its client has gone") {
    CHECK_THROWS_AS(Turns(2, {.most = 30ms}).run(runUntilStopped, [] { return false; }), Refusal);
    int asked = 0;
    CHECK_THROWS_AS(Turns(2, {}).run(runUntilStopped, [&] { return ++asked > 2; }), Cancelled);
}

TEST_CASE_FIXTURE(Served, "idle clients expire and their memory comes back, but not during a request") {
    const auto now = Clients::Clock::now();
    const std::string beating = clients.admit(Clients::Kind::NnInteractive),
                      snap = clients.admit(Clients::Kind::ItkSnap);
    {
        Clients::Visit visit(clients, beating, Clients::Purpose::Action);
        visit.client().open(imageOf(Geometry::aligned({8, 8, 8}), {}), MemoryHold(compute, kMiB));
        clients.expire(now + 1h);
    }
    clients.expire(now + 50s);
    CHECK(knows(beating));
    CHECK(compute.lentBytes() > kMiB);
    clients.expire(now + 5min);
    CHECK(!knows(beating));
    CHECK(compute.lentBytes() == 0);

    CHECK(knows(snap));
    for (int more = 0; more < 2; ++more) clients.admit(Clients::Kind::ItkSnap);
    clients.expire(now + 11min);
    CHECK(!knows(snap));
}

TEST_CASE_FIXTURE(Served, "undo takes back one prompt, and a prompt that fails is not kept") {
    const Blob ball{{16, 16, 16}, {8, 8, 8}};
    Client client(compute, turns, [](const std::string&) {});
    client.reset();
    CHECK_THROWS_AS(client.refine(request), Refusal);
    client.open(imageOf(Geometry::aligned({32, 32, 32}), {ball}), MemoryHold(compute));
    const auto click = [&](const Index3& at, bool inside) {
        return client.add(client.pointAt(at), inside, Client::Refine::Now, request).value().labels;
    };
    const LabelVolume first = click({16, 16, 16}, true);
    REQUIRE(first.at({20, 16, 16}) == 1);
    request.abandoned = true;
    CHECK_THROWS_AS(click({20, 16, 16}, false), Cancelled);
    CHECK_THROWS_AS(client.undo(request), Cancelled);
    request.abandoned = false;
    CHECK(click({16, 16, 16}, true) == first);
    CHECK(client.undo(request).value().labels == first);
    const Client::Answer none = client.undo(request).value();
    CHECK(none.labels.allZero());
    CHECK(none.box == first.extentOf(1).box);
    CHECK(!client.undo(request));

    // Undo gives what was on show, also if that lagged the prompts.
    client.add(client.pointAt({16, 16, 16}), true, Client::Refine::Later, request);
    click({2, 2, 2}, false);
    CHECK(client.undo(request).value().labels.allZero());
    CHECK(client.refine(request).labels == first);
}

TEST_CASE_FIXTURE(Served, "a box gives the same labels whether or not the prompts before it were refined") {
    const auto labelsAfter = [&](Client::Refine when) {
        Client client(compute, turns, [](const std::string&) {});
        client.open(imageOf(Geometry::aligned({32, 32, 32}), {{{16, 16, 16}, {9, 9, 9}}}),
                    MemoryHold(compute));
        client.add(client.pointAt({16, 16, 16}), true, when, request);
        const Prompt::Area half{Mask({{4, 4, 16}, {18, 28, 17}})};
        return client.add(half, true, Client::Refine::Now, request).value().labels;
    };
    const LabelVolume labels = labelsAfter(Client::Refine::Later);
    CHECK(labels.at({18, 16, 16}) == 1);
    CHECK(labels == labelsAfter(Client::Refine::Now));
}

TEST_CASE_FIXTURE(Served, "a budget that is full of images has room for the prompts on them") {
    Compute small(nullptr, {.ramBudget = MemoryLimit::bytes(32 * kMiB)});
    // The ball reaches into all eight bricks, so that undo steps soon outgrow what is set aside.
    const auto image = imageOf(Geometry::aligned({40, 40, 40}), {{{30, 30, 30}, {8, 8, 8}}});
    std::list<Client> admitted;
    const auto admitAll = [&] {
        for (;;)
            admitted.emplace_back(small, turns, [](const std::string&) {})
                .open(image, MemoryHold(small, kMiB));
    };
    CHECK_THROWS_AS(admitAll(), NoRoomError);
    admitted.pop_back();
    REQUIRE(admitted.size() > 1);
    for (Client& client : admitted) {
        for (std::int64_t x = 25; x < 35; ++x) {
            const Prompt::Line line{Mask({{x, 28, 30}, {x + 1, 33, 31}})};
            CHECK(client.add(line, true, Client::Refine::Now, request).value().labels.at({30, 30, 33}) == 1);
            CHECK(small.mostToLend() - small.lentBytes() >= 4 * kMiB);
        }
    }
}

}  // namespace limn::test
