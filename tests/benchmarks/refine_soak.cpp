// Refines a full-size study again and again, under random budgets and cancels, while other programs do what
// they like with the GPU. Fails on any label that differs from the CPU's. Usage: soak_refine SECONDS

#include <chrono>
#include <format>
#include <iostream>
#include <random>
#include <thread>

#include "gpu/cuda_driver.h"
#include "tests/benchmarks/refine_scenes.h"

using namespace limn;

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
        compute.setSettings({.vramBudget = MemoryLimit::bytes((64 * kMiB) << random() % 6),
                             .idleTime = std::chrono::milliseconds(random() % 2 * 3000),
                             .retryTime = std::chrono::milliseconds(500)});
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
