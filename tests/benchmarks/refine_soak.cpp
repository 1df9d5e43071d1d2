// Refines a full-size study again and again, under random budgets, cancels and rests, while other programs do
// what they like with the GPU. Fails on any label that differs from the CPU's. Usage: soak_refine SECONDS

#include <chrono>
#include <format>
#include <iostream>
#include <random>
#include <thread>

#include "gpu/cuda_driver.h"
#include "tests/benchmarks/refine_scenes.h"

using namespace limn;
using namespace std::chrono_literals;

namespace {

/// Leaves the card idle until its context has gone.
void rest(const Compute& compute) {
    const auto end = std::chrono::steady_clock::now() + 10s;
    for (auto status = compute.gpuStatus(); status && status->contextBytes + status->ourBytes > 0;
         status = compute.gpuStatus()) {
        if (std::chrono::steady_clock::now() > end)
            throw std::runtime_error("an idle card keeps its context");
        std::this_thread::sleep_for(10ms);
    }
}

}  // namespace

int main(int argc, char** argv) try {
    const std::chrono::duration<double> duration(argc > 1 ? std::stod(argv[1]) : 60);
    const RefineRequest request = test::firstStrokes(test::abdomen(test::kAbdomen), 2);
    Compute reference;
    const LabelVolume expected = Refiner(reference).refine(request).labels;

    Compute compute(makeCudaDriver());
    std::mt19937 random(1);
    std::map<std::string, int> outcomes;
    for (const auto end = std::chrono::steady_clock::now() + duration;
         std::chrono::steady_clock::now() < end;) {
        const bool rests = random() % 20 == 0;
        compute.setSettings({.vramBudget = MemoryLimit::bytes((64 * kMiB) << random() % 6),
                             .idleTime = rests || random() % 2 == 0 ? 0s : 3s,
                             .retryTime = 500ms,
                             .releaseTime = rests ? 0s : 30s});
        std::stop_source stop;
        const std::jthread canceller([&stop, draw = random() % 100] {
            if (draw >= 20) return;
            std::this_thread::sleep_for(std::chrono::milliseconds(draw));
            stop.request_stop();
        });
        try {
            const RefineResult result = Refiner(compute).refine(request, stop.get_token());
            if (result.labels != expected)
                throw std::runtime_error("wrong labels: " + result.report.explanation());
            const RunReport& run = result.report.run;
            ++outcomes[std::format("{} {} {}", run.device == DeviceKind::Cuda ? "cuda" : "cpu",
                                   result.report.plan == Plan::Whole ? "whole" : "tiled", run.reason)];
            if (rests && run.device == DeviceKind::Cuda) {
                rest(compute);
                ++outcomes["gave up the context"];
            }
        } catch (const Cancelled&) {
            ++outcomes["cancelled"];
        }
    }
    for (const auto& [outcome, count] : outcomes) std::cout << std::format("{:6} {}\n", count, outcome);
    return 0;
} catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
    return 1;
}
