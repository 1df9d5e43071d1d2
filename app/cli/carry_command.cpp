#include <CLI/CLI.hpp>
#include <format>
#include <utility>

#include "app/cli/commands.h"
#include "app/cli/options.h"
#include "core/cases/label_output.h"
#include "core/cases/lining_up.h"
#include "core/io/case_images.h"
#include "core/io/export.h"

namespace limn::cli {
namespace {

struct CarryOptions {
    std::filesystem::path labels, out, labelTable;
    StudyOptions study, other;
    ComputeOptions compute;
    Overwrite overwrite = Overwrite::No;
};

ImportedLabels readLabels(const CarryOptions& options, const Study& study) {
    ImportedLabels read = importLabels(options.labels, study);
    if (!read.suspicion.empty())
        throw InputError(options.labels, read.suspicion, "Give the labels first, and the study with --image");
    printWarnings(std::exchange(read.warnings, {}));
    read.names = withLabelTable(read.names, options.labelTable);
    return read;
}

void checkOutput(const CarryOptions& options, const Study& onto, const Study& from) {
    checkLabelExport(options.out, onto);
    OutputGuard guard{onto.files(), options.overwrite};
    std::ranges::copy(from.files(), std::back_inserter(guard.inputs));
    guard.inputs.insert(guard.inputs.end(), {options.labels, options.labelTable});
    guard.check(options.out, Output::Proposal);
}

void carryToFrames(CarryOptions options, Compute& compute) {
    options.study.choice.inTime = true;
    if (!options.study.choice.framesAre) options.study.choice.framesAre = FramesAre::TimePoints;
    // The channels share their labels, so --frame counts time points.
    const int given = std::exchange(options.study.choice.frame, 1).value_or(1);
    LoadedStudy loaded = LoadedStudy::of(options.study.open());
    Study& study = loaded.study;
    if (!study.inTime)
        throw InputError(study.path, "The study has no time points to carry the labels to",
                         "Give another study with --to");
    if (given < 1 || given > study.timePoints())
        throw InputError(study.path, std::format("There is no time point {}", given),
                         std::format("Give --frame a number from 1 to {}", study.timePoints()));
    checkOutput(options, study, study);
    loaded.warnings.clear();
    if (study.channelCount() > 1) loaded.addCompanions(companionsWithin(study));
    printWarnings(loaded.warnings);
    study.showTimePoint(given - 1);
    const ImportedLabels read = readLabels(options, study);
    CarryRequest request{imagesOf(study, loaded.work), framesOn(study, read), read.names};
    if (censusOf(request.frames).empty())
        throw InputError(options.labels, "It has no labelled voxel, so there is nothing to carry",
                         "Label one frame first");
    const Carried carried = carryInTime(request, compute);
    printWarnings(carried.warnings);
    if (const std::string poor = doubtfulFrames(carried.frames); !poor.empty()) printWarnings({poor});
    for (const auto& [point, proposal] : carried.frames) request.frames[point] = {proposal.labels, true};
    printWarnings(
        writeCaseLabels(options.out, study, request.images, request.frames, read.names, MadeBy::Model));
}

void carryToOther(const CarryOptions& options, Compute& compute) {
    const Study from = options.study.open(), to = options.other.open();
    checkOutput(options, to, from);
    const ImportedLabels read = readLabels(options, from);
    const Proposal proposal = carryToStudy(from, read, to, read.names, compute);
    printWarnings(proposal.warnings);
    if (const std::string names = doubtfulNames(proposal.trust, read.names); !names.empty())
        printWarnings({"The match is poor round " + names + ". Check with care."});
    printWarnings(
        writeCaseLabels(options.out, to, {firstImageOf(to)}, {{proposal.labels}}, read.names, MadeBy::Model));
}

}  // namespace

void addCarryCommand(CLI::App& program) {
    CLI::App& command =
        *program.add_subcommand("carry", "Carry labels to a study's other time points, or to another study");
    const auto options = std::make_shared<CarryOptions>();
    command
        .add_option("LABELS", options->labels,
                    "Of one frame, or with frames of which the empty ones are filled")
        ->required();
    command.add_option("--image", options->study.path, "The study that they belong to")->required();
    options->study.addFlagsTo(command);
    CLI::Option* to = command.add_option("--to", options->other.path, "Another study of the patient");
    command.add_option("--to-series", options->other.choice.series, "Which series of that, from 1")
        ->needs(to);
    command.add_option("--to-frame", options->other.choice.frame, "Which frame of that, from 1")->needs(to);
    command.add_option("--out", options->out, "The labels to write; the extension picks the format")
        ->required();
    addLabelTableOption(command, options->labelTable);
    options->compute.addTo(command);
    addOverwriteFlag(command, options->overwrite);
    command.callback([options] {
        options->compute.run([&](Compute& compute) {
            options->other.path.empty() ? carryToFrames(*options, compute) : carryToOther(*options, compute);
        });
    });
}

}  // namespace limn::cli
