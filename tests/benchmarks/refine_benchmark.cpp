// Times refinement on generated studies. docs/performance.md and docs/memory.md give the figures.

#include <chrono>
#include <format>
#include <fstream>
#include <iostream>

#include <CLI/CLI.hpp>

#include "core/compute/instruction_sets.h"
#include "core/kernels/kernel.h"
#include "core/refine/crf/crf_solver.h"
#include "core/refine/network/cell_grid.h"
#include "core/refine/network/network_stage.h"
#include "core/refine/search/estimate.h"
#include "gpu/cuda_driver.h"
#include "tests/benchmarks/refine_scenes.h"

using namespace limn;

namespace {

struct Timing {
    double median = 0, percentile95 = 0;
};

struct Bench {
    ComputeSettings settings;
    int runs = 5;
    std::filesystem::path inputs;

    /// After one run to warm up.
    template <typename Work>
    Timing time(const Work& work) const {
        std::vector<double> times;
        for (int run = -1; run < runs; ++run) {
            const auto start = std::chrono::steady_clock::now();
            work();
            if (run >= 0)
                times.push_back(
                    std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
                        .count());
        }
        std::ranges::sort(times);
        return {times[times.size() / 2], times[(times.size() * 95 + 99) / 100 - 1]};
    }

    /// Each run has a new Refiner, which remembers nothing.
    RefineResult refine(const std::string& title, const RefineRequest& request,
                        const ComputeSettings& chosen) const {
        Compute compute(makeCudaDriver(), chosen);
        RefineResult result;
        const Timing timing = time([&] { result = Refiner(compute).refine(request); });
        const RunReport& run = result.report.run;
        std::cout << std::format(
            "{}: {:.1f} ms median, {:.1f} ms p95; {}, {} tiles{}, device {}, host {}; Dice {:.4f}\n", title,
            timing.median, timing.percentile95, run.device == DeviceKind::Cuda ? "cuda" : "cpu",
            result.report.tiles, result.report.plan == Plan::Coarse ? ", coarse" : "",
            formatBytes(run.peakDeviceBytes), formatBytes(run.peakHostBytes),
            test::dice(result.labels, test::labelsOf(result.labels.size(), {test::kOrgans[0]}), 1));
        return result;
    }

    template <typename T>
    void save(const std::string& name, const Size3& size, const std::vector<T>& values) const {
        if (inputs.empty()) return;
        std::ofstream(inputs / std::format("{}_{}_{}_{}.raw", name, size.z, size.y, size.x), std::ios::binary)
            .write(reinterpret_cast<const char*>(values.data()),
                   static_cast<std::streamsize>(std::span(values).size_bytes()));
    }

    void stroke() const {
        const RefineRequest request = test::firstStrokes(test::abdomen(test::kAbdomen), 1);
        const RefineResult result = refine("stroke", request, settings);
        sketches(request);
        const Box region = result.labels.census()[1].box.grown({4, 4, 4}).united(
            request.scribbles.census()[kBackgroundStroke].box);
        std::vector<float> values(region.count());
        request.image->read(region, values);
        save("stroke-image", region.size(), values);
        save("stroke-scribbles", region.size(), request.scribbles.read(region));
        save("stroke-truth", region.size(), test::labelsOf(test::kAbdomen, {test::kOrgans[0]}).read(region));
    }

    /// The pen is lengthening the same cross. Each run answers one more move of it.
    void sketches(RefineRequest request) const {
        Compute compute(makeCudaDriver(), settings);
        Refiner refiner(compute);
        LabelVolume labels = refiner.sketch(request);
        const GridPoint centre = test::kOrgans[0].centre;
        std::int64_t move = 0;
        const Timing timing = time([&] {
            const Index3 pen{std::llround(centre.x) + 1 + move % 50, std::llround(centre.y) + 1 + move / 50,
                             std::llround(centre.z)};
            test::paint(request.scribbles, Box::ofVoxel(pen), 1);
            ++move;
            labels = refiner.sketch(request);
        });
        std::cout << std::format("sketch: {:.1f} ms median, {:.1f} ms p95; Dice {:.4f}\n", timing.median,
                                 timing.percentile95,
                                 test::dice(labels, test::labelsOf(labels.size(), {test::kOrgans[0]}), 1));
    }

    void budgets(const Size3& size) const {
        const auto image = test::abdomen(size);
        const std::string name = std::format("{}x{}x{}", size.x, size.y, size.z);
        refine("one organ in " + name, test::firstStrokes(image, 1), settings);
        const RefineRequest request = test::firstStrokes(image, test::kOrgans.size());
        ComputeSettings tight = settings;
        tight.vramBudget = MemoryLimit::bytes(256 * kMiB);
        tight.ramBudget = MemoryLimit::bytes(128 * kMiB);
        const LabelVolume whole = refine("five organs in " + name, request, settings).labels;
        if (refine("  under 256 MiB of VRAM and 128 MiB of RAM", request, tight).labels != whole) {
            throw std::runtime_error("the budget changed the labels");
        }
    }

    void network() const {
        const RefineRequest request = test::firstStrokes(test::abdomen({320, 360, 220}), 1);
        const CellGrid grid{test::kOrgans[0].box(1.3).intersected(request.labels.box()),
                            Network::kTrainedEdge};
        const std::vector<Scribble> strokes = findStrokes(request.scribbles, request.labels);
        const Scribble* const cross = &*std::ranges::find(strokes, 1, &Scribble::value);
        const NetworkInput scene{grid.box, grid.marks(std::span(&cross, 1), 1),
                                 std::vector<std::int8_t>(grid.size().count())};
        Compute(makeCudaDriver(), settings).run([&](Workspace& workspace) {
            const StudyLevels study(workspace, request.image, levelScaleOf(*request.image));
            NetworkStage stage(workspace, study, *Network::builtIn(), grid.edge, {});
            std::vector<float> logits;
            const Timing features = time([&] {
                stage.show(scene);
                workspace.device().finish();
            });
            const Timing layers = time([&] { logits = stage.logits(); });
            const Timing reading = time([&] { Estimate::of(grid, logits, std::span(&cross, 1)); });
            std::cout << std::format(
                "one pass: resampling and features {:.2f} ms, network {:.2f} ms, reading its answer {:.2f} "
                "ms\n",
                features.median, layers.median, reading.median);
        });
    }

    /// Two classes with margins so small that no voxel is settled, already on the device.
    void crf(const Size3& size) const {
        const std::int64_t count = size.count();
        const GridPoint middle = GridPoint::of({size.x / 2, size.y / 2, size.z / 2});
        const test::Blob blob{middle, {middle.x / 2, middle.y / 2, middle.z / 2}};
        std::vector<float> intensity(count), logits(count);
        test::imageOf(Geometry::aligned(size), {blob}, 35)->read(Box::of(size), intensity);
        std::vector<std::int16_t> leads(count);
        for (std::int64_t i = 0; i < count; ++i) {
            logits[i] = (blob.holds(size.indexAt(i)) ? 0.5F : -0.5F) + test::noiseAt({i, 1, 2});
            leads[i] = toFixed(kLogitScale * logits[i]);
        }
        save("crf-image", size, intensity);
        save("crf-logits", size, logits);
        std::vector<std::int16_t> leans(count);
        std::ranges::transform(logits, leans.begin(), [](float logit) { return leanOf(logit); });

        Timing timing;
        const RunReport run = Compute(makeCudaDriver(), settings).run([&](Workspace& workspace) {
            const auto [image, scales, pairs, margins, from, to] = workspace.stage([&](Arena& arena) {
                return std::tuple{arena.take<float>(count),        arena.take<float>(2),
                                  arena.take<LabelPair>(count),    arena.take<std::int16_t>(count),
                                  arena.take<std::int16_t>(count), arena.take<std::int16_t>(count)};
            });
            Device& device = workspace.device();
            device.upload(image, intensity);
            device.upload(scales, std::array{0.0F, 0.01F});
            device.upload(pairs, std::vector<LabelPair>(count, {0, 1}));
            device.upload(margins, leads);
            device.upload(from, leans);
            const CrfModel model = crfModelFor({1, 1, 1}, {});
            timing = time([&] {
                for (int round = 0; round < CrfSolver::kIterations; ++round) {
                    device.launch(CrfStep{size, model, image, pairs, margins, scales, round % 2 ? to : from,
                                          round % 2 ? from : to});
                }
                device.finish();
            });
        });
        std::cout << std::format(
            "crf {}x{}x{}: {:.2f} ms median; {}, {:.1f} bytes a voxel\n", size.x, size.y, size.z,
            timing.median, run.device == DeviceKind::Cuda ? "cuda" : "cpu",
            static_cast<double>(run.device == DeviceKind::Cuda ? run.peakDeviceBytes : run.peakHostBytes) /
                static_cast<double>(count));
    }
};

}  // namespace

int main(int argc, char** argv) try {
    Bench bench;
    std::string device = "auto";
    InstructionSet instructions = instructionSets().back();
    std::map<std::string, InstructionSet> available;
    for (const InstructionSet set : instructionSets()) available.emplace(nameOf(set), set);
    const std::map<std::string, std::function<void()>> parts{
        {"network", [&] { bench.network(); }},
        {"stroke", [&] { bench.stroke(); }},
        {"crf", [&] { bench.crf({128, 128, 128}); }},
        {"crf-large", [&] { bench.crf({512, 512, 100}); }},
        {"budgets", [&] { bench.budgets(test::kAbdomen); }},
        {"budgets-large", [&] { bench.budgets({1024, 1024, 750}); }}};
    std::vector<std::string> chosen{"network", "stroke", "crf", "crf-large", "budgets", "budgets-large"};

    CLI::App app("Times refinement");
    app.add_option("parts", chosen, "What to time")->check(CLI::IsMember(parts));
    app.add_option("--device", device)->check(CLI::IsMember({"auto", "cpu", "cuda"}));
    app.add_option("--instructions", instructions, "Keep the CPU to these")
        ->transform(CLI::CheckedTransformer(available));
    app.add_option("--runs", bench.runs)->check(CLI::PositiveNumber);
    app.add_option("--save-inputs", bench.inputs, "A folder for the raw inputs, for peers")
        ->check(CLI::ExistingDirectory);
    CLI11_PARSE(app, argc, argv);
    if (device == "cpu") bench.settings.device = DevicePreference::Cpu;
    useInstructionSet(instructions);
    std::cout << std::unitbuf << std::format("CPU: {} threads, {}\n", threadCount(), nameOf(instructions));
    for (const std::string& name : chosen) parts.at(name)();
    return 0;
} catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
    return 1;
}
