#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include "app/cli/commands.h"
#include "app/cli/options.h"
#include "core/cases/label_output.h"
#include "core/engine/labelling.h"
#include "core/io/atomic_file.h"
#include "core/io/export.h"
#include "core/io/text.h"
#include "core/proposals/proposer.h"

namespace limn::cli {
namespace {

struct RefineOptions {
    StudyOptions study;
    ComputeOptions compute;
    std::filesystem::path out, proposal, report, labelTable;
    /// The prior and the strokes.
    OpenRequest files;
    RefineSettings settings;
    std::vector<std::int64_t> region;
    std::vector<Label> locked;
    std::vector<std::string> evidence;
    Overwrite overwrite = Overwrite::No;
};

std::map<Label, int> evidenceOf(const std::vector<std::string>& pairs) {
    std::map<Label, int> images;
    for (const std::string& pair : pairs) {
        const std::vector<std::string_view> parts = split(pair, "= ");
        const auto part = [&](std::size_t i) {
            return parts.size() == 2 ? parseWhole(parts[i]).value_or(0) : 0;
        };
        if (part(0) < 1 || part(0) > kMaxLabel || part(1) < 1 || part(1) > kMaxFrames ||
            !images.emplace(part(0), part(1)).second) {
            throw InputError("--evidence cannot use \"" + pair + '"',
                             "Give each label's id once, with its image's number from 1, as in 1=2,3=1");
        }
    }
    return images;
}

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

/// Returns the labels that the files have, as an option may name one that they lack.
LabelSet addWork(LoadedStudy& loaded, const RefineOptions& options, const std::map<Label, int>& evidence) {
    Work& work = loaded.work;
    work.settings = options.settings;
    work.settings.region = regionOf(options.region, loaded.study.geometry());
    if (!options.proposal.empty()) {
        const CaseToLabel given{loaded.study, imagesOf(loaded.study, work), work.labelSet};
        options.compute.run([&](Compute& compute) {
            const Proposal proposal =
                FileProposer(options.proposal, work.settings).propose(given, compute, {});
            printWarnings(proposal.warnings);
            takeProposal(work, proposal);
        });
    }
    addWorkFiles(loaded, options.files);
    printWarnings(loaded.warnings);
    LabelSet names = work.labelSet = withLabelTable(work.labelSet, options.labelTable);
    chooseEvidence(loaded, evidence);
    for (const Label id : options.locked) {
        LabelInfo label = work.labelSet.describe(id);
        label.locked = true;
        work.labelSet.put(label);
    }
    return names;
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
    if (options.files.scribbles.empty() && options.files.labels.empty() && options.proposal.empty()) {
        throw InputError("There is nothing to refine",
                         "Give --scribbles, labels as --prior or --proposal, or both");
    }
    const std::map<Label, int> evidence = evidenceOf(options.evidence);
    const bool beyondNamed = std::ranges::any_of(
        evidence, [&](const auto& entry) { return entry.second > std::ssize(options.study.with) + 1; });
    LoadedStudy loaded = options.study.openCase(Companions{beyondNamed});
    const Study& study = loaded.study;
    checkLabelExport(options.out, study);
    requireDistinct({options.out, options.report});
    const OutputGuard guard =
        guardOf(loaded, {options.files.scribbles, options.files.labels, options.proposal, options.labelTable},
                options.overwrite);
    guard.check(options.report, Output::Other);
    // Opened first, so that a report that cannot be written fails before the labels replace anything.
    std::optional<AtomicFile> reportFile;
    if (!options.report.empty()) reportFile.emplace(options.report);
    const LabelSet names = addWork(loaded, options, evidence);
    // With no stroke, nobody has looked at a model's labels.
    const bool isProposal =
        options.files.scribbles.empty() &&
        (!options.proposal.empty() || loaded.prediction || makerOf(options.files.labels) == MadeBy::Model);
    guard.check(options.out, isProposal ? Output::Proposal : Output::Labels);

    CaseResult result;
    options.compute.run([&](Compute& compute) {
        result = Labelling(compute, {study.image, loaded.work, std::move(loaded.prediction), study.inTime})
                     .result();
    });
    const RefineReport& report = result.report;
    const bool fellBack =
        options.compute.settings.device == DevicePreference::Cuda && report.run.device == DeviceKind::Cpu;
    if ((fellBack || report.plan == Plan::Coarse) && !report.explanation().empty())
        printWarnings({report.explanation()});

    warnOfMoved(loaded.work, result.live.labels);

    if (reportFile) reportFile->write(reportText(report));
    printWarnings(writeCaseLabels(options.out, study, imagesOf(study, loaded.work), {{result.live.labels}},
                                  names, isProposal ? MadeBy::Model : MadeBy::Person));
    if (reportFile) reportFile->commit();
}

}  // namespace

void addRefineCommand(CLI::App& program) {
    CLI::App& command = *program.add_subcommand("refine", "Turn scribbles, a prediction or both into labels");
    const auto options = std::make_shared<RefineOptions>();
    options->study.addTo(command);
    options->study.addImagesTo(command);
    command
        .add_option("--evidence", options->evidence,
                    "The image that each label is found in, as in 1=2,3=1 (image 1)")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->type_name("ID=N,");
    command.add_option("--out", options->out, "The labels to write; the extension picks the format")
        ->required();
    addScribblesOptions(command, options->files);
    CLI::Option* prior =
        command.add_option("--prior", options->files.labels, "Labels or class scores to trust, and to mend");
    command.add_option("--proposal", options->proposal, "Labels or class scores that may be badly wrong")
        ->excludes(prior);
    command.add_option("--lock", options->locked, "Ids of labels that must not change, as in 1,4")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->check(CLI::Range(Label{1}, kMaxLabel));

    const auto addFactor = [&](const char* flag, double& factor, const char* help) {
        command.add_option(flag, factor, help)
            ->check(CLI::Range(RefineSettings::kLeastFactor, RefineSettings::kGreatestFactor));
    };
    addFactor("--smoothness", options->settings.smoothness,
              "How strongly neighbours are drawn to one label (1)");
    addFactor("--edge-sensitivity", options->settings.edgeSensitivity,
              "How faint an edge still separates them (1)");
    addFactor("--reach", options->settings.reach, "How far a label may spread from its strokes (1)");
    addRegionOption(command, options->region, "Refine only");
    command.add_flag_callback("--no-crf", [options] { options->settings.crf = false; }, "Skip the CRF");
    options->compute.addTo(command);
    addLabelTableOption(command, options->labelTable);
    command.add_option("--report", options->report, "JSON of where the work ran, and what it took");
    addOverwriteFlag(command, options->overwrite);
    command.callback([options] { refine(*options); });
}

}  // namespace limn::cli
