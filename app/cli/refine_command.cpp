#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include "app/cli/commands.h"
#include "app/cli/options.h"
#include "core/io/atomic_file.h"
#include "core/io/export.h"
#include "core/io/import_labels.h"
#include "core/io/text.h"
#include "core/refine/refiner.h"

namespace limn::cli {
namespace {

struct RefineOptions {
    StudyOptions study;
    ComputeOptions compute;
    std::filesystem::path out, scribbles, prior, report, labelTable;
    std::optional<Label> background;
    RefineSettings settings;
    std::vector<std::int64_t> region;
    std::vector<Label> locked;
};

struct Inputs {
    RefineRequest request;
    std::optional<ClassScores> scores;
    LabelSet names;
};

std::optional<Box> regionOf(const std::vector<std::int64_t>& numbers, const Geometry& grid) {
    if (numbers.empty()) return std::nullopt;
    const Box region =
        Box{{numbers[0], numbers[1], numbers[2]}, {numbers[3], numbers[4], numbers[5]}}.intersected(
            grid.box());
    if (region.empty()) {
        throw InputError("--region holds none of the study's " + sizeText(grid.size()) + " voxels",
                         "Give its first voxel, then the one beyond its last");
    }
    return region;
}

Inputs readInputs(const RefineOptions& options, const Study& study) {
    const LabelVolume nothing(study.image->size());
    Inputs inputs{
        {study.image, nothing, nothing, {options.locked.begin(), options.locked.end()}, options.settings}};
    inputs.request.settings.region = regionOf(options.region, study.geometry());
    if (!options.scribbles.empty()) {
        ImportedLabels scribbles = importScribbles(options.scribbles, study, options.background);
        printWarnings(scribbles.warnings);
        inputs.request.scribbles = std::move(scribbles.voxels);
        inputs.names = std::move(scribbles.names);
    }
    if (!options.prior.empty()) {
        ImportedPrior prior = importPrior(options.prior, study);
        printWarnings(prior.warnings);
        for (const LabelInfo& label : prior.names) inputs.names.put(label);
        if (auto* labels = std::get_if<LabelVolume>(&prior.content)) {
            inputs.request.labels = std::move(*labels);
        } else {
            inputs.scores = std::move(std::get<ClassScores>(prior.content));
        }
    }
    inputs.names = withLabelTable(inputs.names, options.labelTable);
    return inputs;
}

/// The times add up, and otherwise the step that had to give way more speaks for both.
RefineReport combined(const RefineReport& first, const RefineReport& second) {
    const auto rank = [](const RefineReport& report) {
        return std::pair(report.plan, report.run.device == DeviceKind::Cpu);
    };
    RefineReport both = rank(first) > rank(second) ? first : second;
    both.run.milliseconds = first.run.milliseconds + second.run.milliseconds;
    both.run.peakDeviceBytes = std::max(first.run.peakDeviceBytes, second.run.peakDeviceBytes);
    both.run.peakHostBytes = std::max(first.run.peakHostBytes, second.run.peakHostBytes);
    return both;
}

RefineResult run(Compute& compute, Inputs inputs) {
    Refiner refiner(compute);
    if (!inputs.scores) return refiner.refine(inputs.request);
    RefineResult decided = refiner.decide(*inputs.request.image, *inputs.scores, inputs.request.settings);
    if (inputs.request.scribbles.allZero()) return decided;
    inputs.scores.reset();
    inputs.request.labels = decided.labels;
    RefineResult result = refiner.refine(inputs.request);
    result.report = combined(decided.report, result.report);
    return result;
}

std::string reportText(const RefineReport& report) {
    const nlohmann::ordered_json json{
        {"device", report.run.device == DeviceKind::Cpu ? "cpu" : "cuda"},
        {"plan", report.plan == Plan::Whole ? "whole" : (report.plan == Plan::Tiled ? "tiled" : "coarse")},
        {"reason", report.explanation()},
        {"refine_ms", report.run.milliseconds},
        {"peak_device_bytes", report.run.peakDeviceBytes},
        {"peak_host_bytes", report.run.peakHostBytes},
        {"tiles", report.tiles}};
    return json.dump(2) + '\n';
}

void refine(const RefineOptions& options) {
    if (options.scribbles.empty() && options.prior.empty()) {
        throw InputError("There is nothing to refine", "Give --scribbles, --prior, or both");
    }
    const Study study = options.study.open();
    checkLabelExport(options.out, study);
    if (std::error_code ignored; std::filesystem::equivalent(options.out, options.scribbles, ignored)) {
        throw InputError(options.out, "The labels would replace the scribbles", "Choose another name");
    }
    // Opened first, so that a report that cannot be written fails before the labels replace anything.
    std::optional<AtomicFile> reportFile;
    if (!options.report.empty()) {
        checkReportName(options.report, study, {options.out, options.scribbles, options.prior});
        reportFile.emplace(options.report);
    }
    Inputs inputs = readInputs(options, study);
    const LabelSet names = inputs.names;

    RefineResult result;
    options.compute.run([&](Compute& compute) { result = run(compute, std::move(inputs)); });
    const RefineReport& report = result.report;
    const bool fellBack =
        options.compute.settings.device == DevicePreference::Cuda && report.run.device == DeviceKind::Cpu;
    if ((fellBack || report.plan == Plan::Coarse) && !report.explanation().empty())
        printWarnings({report.explanation()});

    if (reportFile) reportFile->write(reportText(report));
    printWarnings(exportLabels(options.out, study, result.labels, names));
    if (reportFile) reportFile->commit();
}

}  // namespace

void addRefineCommand(CLI::App& program) {
    CLI::App& command = *program.add_subcommand("refine", "Turn scribbles, a prediction or both into labels");
    const auto options = std::make_shared<RefineOptions>();
    options->study.addTo(command);
    command.add_option("--out", options->out, "The labels to write; the extension picks the format")
        ->required();
    command.add_option("--scribbles", options->scribbles,
                       "A label volume of strokes, in which 0 is unmarked");
    command.add_option("--prior", options->prior, "Labels to repair, or class scores");
    command.add_option("--background", options->background, "The value of \"none of these\" strokes (255)")
        ->check(CLI::Range(1, int{kBackgroundStroke}));
    command.add_option("--lock", options->locked, "Ids of labels that must not change, as in 1,4")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->check(CLI::Range(1, int{kMaxLabel}));

    const auto addFactor = [&](const char* flag, double& factor, const char* help) {
        command.add_option(flag, factor, help)
            ->check(CLI::Range(RefineSettings::kLeastFactor, RefineSettings::kGreatestFactor));
    };
    addFactor("--smoothness", options->settings.smoothness,
              "How strongly neighbours are drawn to one label (1)");
    addFactor("--edge-sensitivity", options->settings.edgeSensitivity,
              "How faint an edge still separates them (1)");
    addFactor("--reach", options->settings.reach, "How far a label may spread from its strokes (1)");
    command
        .add_option("--region", options->region,
                    "Refine only from voxel X0,Y0,Z0 up to, not including, X1,Y1,Z1")
        ->delimiter(',')
        ->expected(6);
    command.add_flag_callback("--no-crf", [options] { options->settings.crf = false; }, "Skip the CRF");
    options->compute.addTo(command);
    addLabelTableOption(command, options->labelTable);
    command.add_option("--report", options->report, "JSON of where the work ran, and what it took");
    command.callback([options] { refine(*options); });
}

}  // namespace limn::cli
