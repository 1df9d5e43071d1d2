// Times a proposal beside a stroke, a stroke on a proposal, and a stroke while another process learns.
// With the argument `stacks`, it gives the time and the peak memory of predicting two dense stacks instead.
// docs/learning.md gives the figures.

#include <chrono>
#include <format>
#include <iostream>
#include <thread>

#include "core/learn/blocks/stack_prediction.h"
#include "core/learn/prediction.h"
#include "core/learn/training/learner.h"
#include "core/learn/training/planning.h"
#include "core/platform/child_process.h"
#include "core/platform/host_memory.h"
#include "core/volume/stack.h"
#include "tests/benchmarks/refine_scenes.h"
#include "tests/learn/threshold_model.h"
#include "tests/support/scratch_folder.h"

using namespace limn;

namespace {

template <typename Work>
double medianSeconds(int runs, const Work& work) {
    std::vector<double> times;
    for (int run = 0; run < runs; ++run) {
        std::this_thread::sleep_for(std::chrono::milliseconds(300));  // as between strokes
        const auto start = std::chrono::steady_clock::now();
        work();
        times.push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }
    return medianOf(times);
}

Model learnOrgans(const std::shared_ptr<const Image>& image, std::ptrdiff_t organs, double seconds,
                  const Progress& progress = {}) {
    TrainingCase trainingCase{
        {{{}, image, "CT"}},
        test::labelsOf(image->size(), {test::kOrgans.begin(), test::kOrgans.begin() + organs})};
    return learn({{[&] { return trainingCase; }}}, {.seconds = seconds}, progress).model;
}

/// Times the same stroke on an empty case and on proposals, each with a new refiner.
void timeStrokeOnProposals(const std::shared_ptr<const Image>& image, Compute& compute) {
    const test::Blob liver = test::kOrgans[0];
    const auto seconds = [&](const RefineRequest& request) {
        return medianSeconds(7, [&] { Refiner(compute).refine(request); });
    };
    RefineRequest request = test::requestFor(image, {liver});
    const double empty = seconds(request);
    std::cout << std::format("a cross in the liver of an empty case: {:.3f} s\n", empty);
    request.proposed = {{liver.label, {.parts = 1}}};
    for (const auto& [name, shift] : {std::pair("is right", 0), {"is half off", 90}, {"is elsewhere", 240}}) {
        test::Blob proposed = liver;
        proposed.centre.x += shift;
        request.labels = test::labelsOf(image->size(), {proposed});
        std::cout << std::format("on a proposal that {}: {:.2f} times as long\n", name,
                                 seconds(request) / empty);
    }
}

/// Balls with bright cores, one in each cube of 32 voxels, which are made up as they are read.
class GeneratedNuclei : public VoxelSource {
public:
    static constexpr std::int64_t kApart = 32;

    explicit GeneratedNuclei(const Size3& size) : VoxelSource({size, ScalarType::UInt16, {64, 64, 64}}) {}

    void read(const Box& box, std::span<std::byte> out) const override {
        auto* value = reinterpret_cast<std::uint16_t*>(out.data());
        forEachVoxel(box, [&](const Index3& at) {
            std::int64_t squares = 0;
            for (int axis = 0; axis < 3; ++axis) {
                const std::int64_t off = at[axis] % kApart - kApart / 2;
                squares += off * off;
            }
            const float level = squares < 64 ? 140.0F : (squares < 170 ? 70.0F : 10.0F);
            *value++ = static_cast<std::uint16_t>(level + 8 * test::noiseAt(at));
        });
    }
};

/// The peak is that of the process so far, so the smaller stack comes first.
void timeStacks() {
    constexpr std::int64_t kBudget = 96 * kMiB;
    ChunkCache::shared().setRamBudget(kBudget);
    const Model model = test::thresholdModel(ObjectKind{"Nucleus", 1150}, {48, 48, 32});
    Compute compute(nullptr, {.ramBudget = MemoryLimit::bytes(kBudget)});
    std::cout << std::format("a budget of {}, and {} resident before\n", formatBytes(kBudget),
                             formatBytes(numberAfter("/proc/self/status", "VmHWM:") * kKiB));
    for (const Size3& size : {Size3{512, 512, 256}, {512, 512, 768}}) {
        const auto image = std::make_shared<const Image>(
            Geometry::aligned(size, {0.5, 0.5, 0.5}),
            std::make_shared<const Stack>(Pyramid{std::make_shared<const GeneratedNuclei>(size)}));
        const test::ScratchFolder scratch;
        Label objects = kNoLabel;
        const double seconds = medianSeconds(1, [&] {
            const StackPrediction prediction(model, {image}, scratch / "blocks", compute);
            // As a writer of chunks asks for them.
            const Size3 chunk{128, 128, 32};
            const Box chunks = cellsTouching(Box::of(size), chunk);
            parallelEach(chunks.count(),
                         [&](std::int64_t i) { prediction.read(boxOfCell(chunks.indexAt(i), chunk)); });
            objects = prediction.largestId();
        });
        std::cout << std::format(
            "a stack of {}: {:.1f} s, or {:.0f} ns a voxel; at most {} resident; {} objects of {}\n",
            formatBytes(image->wholeBytes()), seconds, 1e9 * seconds / static_cast<double>(size.count()),
            formatBytes(numberAfter("/proc/self/status", "VmHWM:") * kKiB), objects,
            size.count() / (GeneratedNuclei::kApart * GeneratedNuclei::kApart * GeneratedNuclei::kApart));
    }
}

}  // namespace

int main(int argc, char** argv) try {
    if (argc > 1 && std::string_view(argv[1]) == "stacks") {
        timeStacks();
        return 0;
    }
    const auto image = test::abdomen(test::kAbdomen);
    if (argc > 1) {
        learnOrgans(image, 1, 3600, {{}, [](double) { std::cout << "step\n" << std::flush; }});
        return 0;
    }

    Compute compute;
    timeStrokeOnProposals(image, compute);
    const RefineRequest request = test::firstStrokes(image, 1);
    const auto stroke = [&] { Refiner(compute).refine(request); };
    const double before = medianSeconds(11, stroke);
    double beside = 0, held = 0;
    {
        ProcessPauser pauser;
        std::atomic<bool> learning = false;
        const std::jthread runner([&](const std::stop_token& stop) {
            try {
                runProgram({.words = {"/proc/self/exe", "learn"},
                            .background = &pauser,
                            .onLine = [&](std::string_view) { learning = true; }},
                           stop);
            } catch (const Cancelled&) {
                return;
            }
        });
        while (!learning) std::this_thread::sleep_for(std::chrono::milliseconds(100));
        beside = medianSeconds(11, stroke);
        const auto paused = [&] {
            pauser.setPaused(true);
            stroke();
            pauser.setPaused(false);
        };
        held = medianSeconds(11, paused);
    }
    // Noise only ever adds time, and would flatter the ratios.
    const double alone = std::min(before, medianSeconds(11, stroke));
    std::cout << std::format("a stroke on the liver: {:.3f} s\n", alone)
              << std::format("beside learning at low priority: {:.2f} times as long\n", beside / alone)
              << std::format("with learning held, as in the window: {:.2f} times as long\n", held / alone);
    for (const std::ptrdiff_t organs : {1, 5}) {
        const Model model = learnOrgans(image, organs, 25);
        LabelLayers labels;
        const double seconds =
            medianSeconds(3, [&] { labels = Prediction(model, {image}, compute).labels(); });
        std::cout << std::format(
            "a proposal of {} labels: {:.2f} s, or {:.1f} strokes; the liver's Dice is {:.3f}\n", organs,
            seconds, seconds / alone,
            test::dice(labels[0], test::labelsOf(test::kAbdomen, {test::kOrgans[0]}), 1));
    }
    return 0;
} catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
    return 1;
}
