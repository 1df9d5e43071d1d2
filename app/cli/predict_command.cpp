#include <CLI/CLI.hpp>
#include <format>
#include <iostream>
#include <nlohmann/json.hpp>

#include "app/cli/commands.h"
#include "app/cli/options.h"
#include "app/cli/progress_line.h"
#include "core/cases/label_output.h"
#include "core/engine/labelling.h"
#include "core/io/atomic_file.h"
#include "core/io/export.h"
#include "core/io/study_folder.h"
#include "core/io/text.h"
#include "core/proposals/list_training_set.h"
#include "core/proposals/model_images.h"
#include "core/proposals/stack_cases.h"
#include "core/proposals/stack_export.h"
#include "core/volume/class_scores.h"

namespace limn::cli {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

struct PredictOptions {
    StudyOptions study;
    ComputeOptions compute;
    fs::path model, out, scores, report;
    OpenRequest strokes;
    bool showsProgress = false;
    Overwrite overwrite = Overwrite::No;
};

int classesOf(const Model& model) {
    if (model.preparation.objects) return 2;
    Label greatest = 0;
    for (const LearnedLabel& label : model.preparation.labels) greatest = std::max(greatest, label.info.id);
    if (greatest < ClassScores::kMaxClasses) return static_cast<int>(greatest) + 1;
    throw InputError(std::format("Scores have a channel for each id up to {}, and the model has the id {}",
                                 ClassScores::kMaxClasses - 1, greatest),
                     "Leave --scores out, and give the labels to refine --prior");
}

/// As the window treats strokes on a proposal.
LabelLayers withStrokes(const Proposal& proposal, LoadedStudy loaded, const OpenRequest& strokes,
                        Compute& compute) {
    loaded.work = Work::blank(loaded.study.image->size());
    loaded.warnings.clear();
    takeProposal(loaded.work, proposal);
    addWorkFiles(loaded, strokes);
    printWarnings(loaded.warnings);
    const CaseResult result = Labelling(compute, {loaded.study.image, loaded.work}).result();
    if (result.live.coarse) printWarnings({result.report.explanation()});
    warnOfMoved(loaded.work, result.live.labels);
    return result.live.labels;
}

Warnings warningsOfRun(const Study& study, const RunReport& run, std::optional<double> doubt,
                       const Compute& compute) {
    Warnings warnings;
    if (compute.settings().device == DevicePreference::Cuda && run.device == DeviceKind::Cpu &&
        !run.reason.empty())
        warnings.push_back("It ran on the CPU: " + run.reason + ".");
    if (doubt > kGreatDoubt)
        warnings.push_back(study.name +
                           " is unlike the cases that were learned from. Check its labels with care.");
    if (study.inTime)
        warnings.push_back(std::format(
            "{} has {} time points, and the labels are of the first. limn-cli carry gives the rest.",
            study.name, study.timePoints()));
    return warnings;
}

Json reportOfRun(const RunReport& run, std::optional<double> doubt) {
    return {{"device", run.device == DeviceKind::Cpu ? "cpu" : "cuda"},
            {"reason", run.reason},
            {"predict_ms", run.milliseconds},
            {"peak_device_bytes", run.peakDeviceBytes},
            {"peak_host_bytes", run.peakHostBytes},
            {"doubt", doubt ? Json(*doubt) : Json()}};
}

Json predictByBlocks(const Model& model, const LoadedStudy& loaded, const fs::path& out,
                     const PredictOptions& options, Compute& compute) {
    const Study& study = loaded.study;
    Warnings warnings;
    const Images images = imagesFor(model, imagesOf(study, loaded.work), warnings);
    printWarnings(warnings);
    std::optional<StackPrediction> prediction;
    try {
        const ProgressLine line("Labelling " + study.name, options.showsProgress);
        prediction.emplace(model, images, BlockFolder::beside(out), compute, line.progress().part(0, 0.9));
        warnings = exportStackLabels(out, study, *prediction, model.labelSet(), line.progress().part(0.9, 1));
    } catch (const StudyTooLarge&) {
        throw StudyTooLarge(study.path);
    } catch (const DamagedBlock&) {
        throw OutputError(BlockFolder::beside(out), "A finished block is damaged or has gone",
                          "Run the same command again, which makes it afresh");
    }
    printWarnings(prediction->warnings());
    printWarnings(warningsOfRun(study, prediction->report(), prediction->doubt(), compute));
    printWarnings(warnings);
    prediction->removeBlocks();
    Json report = reportOfRun(prediction->report(), prediction->doubt());
    report["blocks"] = prediction->blocks();
    report["resumed_blocks"] = prediction->resumedBlocks();
    return report;
}

Json predictWhole(const Model& model, const LoadedStudy& loaded, const fs::path& out, const fs::path& scores,
                  const OpenRequest& strokes, Compute& compute) {
    const Study& study = loaded.study;
    const bool isProposal = strokes.scribbles.empty();
    Warnings warnings;
    const Prediction prediction = predictionFor(model, imagesOf(study, loaded.work), compute, warnings);
    std::ranges::move(warningsOfRun(study, prediction.report(), prediction.doubt(), compute),
                      std::back_inserter(warnings));
    if (const std::string doubtful = doubtfulNames(prediction.proposal().trust, model.labelSet());
        !doubtful.empty() && prediction.doubt() <= kGreatDoubt)
        warnings.push_back("In " + study.name + ", the model doubts " + doubtful + ". Check with care.");
    printWarnings(warnings);
    const LabelLayers labels =
        isProposal ? prediction.labels() : withStrokes(prediction.proposal(), loaded, strokes, compute);
    printWarnings(writeCaseLabels(out, study, imagesOf(study, loaded.work), {{labels}}, model.labelSet(),
                                  isProposal ? MadeBy::Model : MadeBy::Person));
    if (!scores.empty()) {
        exportScores(
            scores, study, classesOf(model),
            [&, size = study.image->size()](int id, std::int64_t z, std::span<float> slice) {
                std::ranges::copy(
                    prediction.chancesOf(static_cast<Label>(id), {{0, 0, z}, {size.x, size.y, z + 1}}).values,
                    slice.begin());
            });
    }
    return reportOfRun(prediction.report(), prediction.doubt());
}

Json predictOne(const Model& model, const LoadedStudy& loaded, const fs::path& out, const fs::path& scores,
                const PredictOptions& options, Compute& compute) {
    const OpenRequest& strokes = options.strokes;
    checkLabelExport(out, loaded.study);
    if (!scores.empty()) checkScoreExport(scores, loaded.study);
    const OutputGuard guard = guardOf(loaded, {options.model, strokes.scribbles}, options.overwrite);
    guard.check(out, strokes.scribbles.empty() ? Output::Proposal : Output::Labels);
    guard.check(scores, Output::Scores);

    const auto whole = [&] { return predictWhole(model, loaded, out, scores, strokes, compute); };
    const auto byBlocks = [&] { return predictByBlocks(model, loaded, out, options, compute); };
    const std::vector<CaseImage> images = imagesOf(loaded.study, loaded.work);
    if (!anyStack(images)) return whole();
    if (!scores.empty() || !strokes.scribbles.empty()) {
        refuseLargeStack(images, "for --scores and --scribbles",
                         "Leave them out, and correct the labels in the window");
        return whole();
    }
    if (!isStreamedFormat(out)) {
        refuseLargeStack(images, "for the format of " + out.filename().string(),
                         "Give this study alone, and an output that ends in .ome.zarr, .h5, .tif or .nii.gz");
        return whole();
    }
    if (model.preparation.objects || anyLargeStack(images)) return byBlocks();
    // Labels have better edges, and may overlap, where the case is taken whole.
    try {
        return whole();
    } catch (const BudgetError&) {
        return byBlocks();
    } catch (const StudyTooLarge&) {
        return byBlocks();
    }
}

void makeOutputFolder(const fs::path& folder, const FolderLayout& layout, Overwrite overwrite) {
    const bool holdsStudies = std::ranges::any_of(layout.cases, [&](const CaseFiles& files) {
        return isWithin(folder, files.study) || isSamePlace(folder, files.study.parent_path());
    });
    if (holdsStudies || isSamePlace(folder, layout.folder))
        throw InputError(folder, "Proposals there would be taken for studies",
                         "Choose another folder, such as labels/original, which the window starts from");
    OutputGuard{.overwrite = overwrite}.check(folder / (layout.cases[0].name + ".nii.gz"), Output::Proposal);
    std::error_code cause;
    fs::create_directories(folder, cause);
    if (cause) throw OutputError(folder, cause.message(), "Choose a folder that can be written to");
}

/// Goes on past a case that cannot be used.
Json predictAll(const Model& model, const PredictOptions& options, Compute& compute, Warnings& passedOver) {
    ListReader reader(options.study.path);
    const FolderLayout& layout = reader.layout();
    printWarnings(layout.warnings);
    makeOutputFolder(options.out, layout, options.overwrite);
    if (!options.scores.empty()) makeOutputFolder(options.scores, layout, options.overwrite);
    const std::string extension = model.labelSet().layerCount() > 1 ? ".seg.nrrd" : ".nii.gz";
    const bool keepsOriginals =
        options.overwrite == Overwrite::No && isSamePlace(options.out, layout.folder / "labels/original");
    Json cases = Json::array();
    for (std::size_t index = 0; index < reader.size(); ++index) {
        const std::string& name = layout.cases[index].name;
        if (const auto& proposed = reader.recordOf(index).proposed;
            keepsOriginals && proposed && isWithin(proposed->files[0].path, options.out)) {
            printWarnings({name + " keeps the labels that it has in labels/original."});
            continue;
        }
        Json entry{{"name", name}};
        const auto label = [&] {
            entry.update(predictOne(model, reader.readImages(index), options.out / (name + extension),
                                    options.scores.empty() ? fs::path() : options.scores / (name + ".nii.gz"),
                                    options, compute));
        };
        if (!reader.attempt(index, label)) entry["error"] = reader.passedOver().back();
        cases.push_back(std::move(entry));
    }
    passedOver = reader.passedOver();
    return {{"cases", std::move(cases)}};
}

void predict(const PredictOptions& options) {
    const Model model = Model::read(options.model);
    if (!options.scores.empty()) classesOf(model);
    requireDistinct({options.out, options.scores, options.report});
    std::optional<LoadedStudy> one;
    // With a file's name to write to, a folder is one case: its files are that case's images.
    const OpenRequest request{
        .path = options.study.path, .choice = options.study.choice, .with = options.study.with};
    if (const auto list = listIn(request); !list) {
        one = options.study.openCase(
            Companions{options.study.with.size() + 1 < model.preparation.images.size()});
    } else if (!request.with.empty() || options.study.choice.series || options.study.choice.frame) {
        throw InputError("--with, --series and --frame are for one study",
                         "Leave them out: a work list's layout gives each case its images");
    } else if (hasVolumeExtension(options.out) || options.out.extension() == ".dcm") {
        if (list->cases.size() > 1)
            throw InputError(options.out,
                             "There are " + counted(static_cast<std::int64_t>(list->cases.size()), "case"),
                             "Give --out a folder");
        one = ListReader(request.path).readImages(0);
    }
    if (!one && !options.strokes.scribbles.empty())
        throw InputError(options.study.path, "--scribbles is for one study, and this is a work list",
                         "Give the study that they were drawn on");
    std::optional<AtomicFile> reportFile;
    if (!options.report.empty()) {
        guardOf(one.value_or(LoadedStudy()), {options.model, options.strokes.scribbles}, options.overwrite)
            .check(options.report, Output::Other);
        reportFile.emplace(options.report);
    }
    Json report;
    Warnings passedOver;
    options.compute.run([&](Compute& compute) {
        report = one ? predictOne(model, *one, options.out, options.scores, options, compute)
                     : predictAll(model, options, compute, passedOver);
    });
    if (reportFile) {
        reportFile->write(report.dump(2, ' ', false, Json::error_handler_t::replace) + '\n');
        reportFile->commit();
    }
    endWithPassedOver(passedOver);
}

}  // namespace

void addPredictCommand(CLI::App& program) {
    CLI::App& command =
        *program.add_subcommand("predict", "Label a study, or each of a folder, with a learned model");
    const auto options = std::make_shared<PredictOptions>();
    options->study.addTo(command);
    options->study.addImagesTo(command);
    command.add_option("--model", options->model, "As learn or the window wrote it")->required();
    command.add_option("--out", options->out, "The labels to write; for a work list, a folder")->required();
    command.add_option("--scores", options->scores,
                       "Also write probabilities, as NIfTI; for a work list, a folder");
    addScribblesOptions(command, options->strokes);
    options->compute.addTo(command);
    command.add_option("--report", options->report,
                       "JSON of the doubt, where the work ran, and what it took");
    command.add_flag("--progress", options->showsProgress, "For a stack, print a line at each percent");
    addOverwriteFlag(command, options->overwrite);
    command.callback([options] { predict(*options); });
}

}  // namespace limn::cli
