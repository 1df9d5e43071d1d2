// Times a call that draws and cuts 128 crops of 96³ from a 102×294×340 volume, or shows the memory of many.
// Usage: bench_crops [--device cpu|cuda] [--rotate DEGREES] [--memory CALLS]

#include <sys/resource.h>

#include <format>
#include <iostream>

#include "core/base/parallel.h"
#include "core/crops/crop_stage.h"
#include "gpu/cuda_driver.h"
#include "tests/crops/fixtures.h"

using namespace limn;

namespace {

constexpr int kRepeats = 11;

/// compare_crops_with_monai.py builds the same volume.
CropRequest makeRequest() {
    return test::requestOf(
        Geometry::aligned({102, 294, 340}),
        [](const Index3& at) { return static_cast<float>((at.x + 3 * at.y + 7 * at.z) % 1000); },
        [](const Index3& at) { return Box{{30, 100, 120}, {70, 190, 220}}.contains(at) ? 1 : 0; });
}

double medianMilliseconds(const std::function<void()>& call) {
    std::vector<double> times;
    for (int repeat = 0; repeat < kRepeats; ++repeat) {
        const auto start = std::chrono::steady_clock::now();
        call();
        times.push_back(
            std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
    }
    std::ranges::sort(times);
    return times[kRepeats / 2];
}

/// Every crop has a place of its own in the device's buffers, as in a training batch.
void timeBatch(Workspace& workspace, CropRequest request) {
    const std::int64_t count = request.settings.count, voxels = request.settings.size.count();
    CropStage stage(workspace, request, {request.labels.size().count(), count * voxels, count});
    const auto drawAndCut = [&] {
        ++request.settings.seed;
        const CropSampler sampler(request);
        std::vector<CropMap> maps(count);
        for (std::int64_t number = 0; number < count; ++number) maps[number] = sampler.place(number).map;
        stage.cut(maps);
        workspace.device().finish();
    };
    const double fromHost = medianMilliseconds([&] {
        stage.load(request.labels.box());
        drawAndCut();
    });
    std::cout << std::format("From the study into a batch on the device: {:.2f} ms\n", fromHost);
    std::cout << std::format("From a volume on the device into that batch: {:.2f} ms\n",
                             medianMilliseconds(drawAndCut));
}

void streamOnce(Compute& compute, CropRequest& request) {
    ++request.settings.seed;
    streamCrops(compute, CropSampler(request), [](const Crop&) {});
}

void showMemory(Compute& compute, CropRequest& request, int calls) {
    for (int call = 1; call <= calls; ++call) {
        streamOnce(compute, request);
        if (call > 1 && call % std::max(calls / 10, 1) != 0) continue;
        rusage usage{};
        getrusage(RUSAGE_SELF, &usage);
        std::cout << std::format("Peak resident memory after call {}: {} KiB\n", call, usage.ru_maxrss);
    }
}

void run(std::span<char*> arguments) {
    std::map<std::string, std::string> options{{"--device", "cpu"}, {"--rotate", "0"}, {"--memory", "0"}};
    for (std::size_t i = 1; i < arguments.size(); i += 2) {
        if (!options.contains(arguments[i]) || i + 1 == arguments.size()) {
            throw InputError("An argument is wrong",
                             "Use --device cpu|cuda, --rotate DEGREES or --memory CALLS");
        }
        options[arguments[i]] = arguments[i + 1];
    }
    const bool cuda = options["--device"] == "cuda";
    Compute compute(makeCudaDriver(), {.device = cuda ? DevicePreference::Cuda : DevicePreference::Cpu});
    if (const RunReport trial = compute.run([](Workspace&) {}); cuda && trial.device != DeviceKind::Cuda) {
        throw InputError("The GPU cannot be used: " + trial.reason, "Use --device cpu");
    }
    std::cout << std::format("Device: {}; {} threads\n", cuda ? compute.gpuStatus().value().card.name : "CPU",
                             threadCount());

    CropRequest request = makeRequest();
    request.settings.rotation = std::stod(options["--rotate"]);
    if (const int calls = std::stoi(options["--memory"]); calls > 0)
        return showMemory(compute, request, calls);

    const RunReport batch = compute.run([&](Workspace& workspace) { timeBatch(workspace, request); });
    if (cuda && batch.device != DeviceKind::Cuda)
        throw Error("The batch was cut on the CPU: " + batch.reason, "Free the GPU");
    std::cout << std::format("Streamed to the host, crop by crop: {:.2f} ms\n",
                             medianMilliseconds([&] { streamOnce(compute, request); }));
}

}  // namespace

int main(int argc, char** argv) {
    try {
        run({argv, static_cast<std::size_t>(argc)});
        return 0;
    } catch (const std::exception& error) {
        std::cerr << "error: " << error.what() << '\n';
        return 1;
    }
}
