#include <CLI/CLI.hpp>
#include <iostream>
#include <nlohmann/json.hpp>

#include "app/cli/commands.h"
#include "app/cli/options.h"
#include "core/io/atomic_file.h"
#include "core/io/study_folder.h"
#include "core/io/text.h"
#include "core/learn/messages.h"
#include "core/learn/training/learner.h"
#include "core/proposals/list_training_set.h"

namespace limn::cli {
namespace {

namespace fs = std::filesystem;

struct LearnOptions {
    fs::path folder, out, start, report;
    ComputeOptions compute;
    Reporter reporter;
    double seconds = LearningOptions().seconds;
    bool needsProcessorTime = false, showsProgress = false, objects = false;
    std::vector<std::int64_t> region;
    Overwrite overwrite = Overwrite::No;
};

/// Fails now, and not when the time has been spent.
void checkOutput(const fs::path& file, const OutputGuard& guard) {
    if (file.empty()) return;
    if (hasVolumeExtension(file))
        throw InputError(file, "A file of this name would be taken for a study or for labels",
                         "Choose another name");
    guard.check(file, Output::Other);
    if (std::error_code ignored; fs::is_directory(file, ignored))
        throw InputError(file, "This is a folder", "Give a file's name");
    const AtomicFile trial(file);
}

std::string reportText(const Learned& learned, double seconds) {
    const Preparation& plan = learned.model.preparation;
    nlohmann::ordered_json json{
        {"device", "cpu"},
        {"precision", learned.precision == Precision::Bfloat16 ? "bfloat16" : "float32"},
        {"seconds", seconds},
        {"steps", learned.steps},
        {"step_ms", 1000 * learned.stepSeconds},
        {"boxes_per_step", learned.boxesPerStep},
        {"finished_cases", learned.model.cases},
        {"unfinished_cases", learned.unfinishedUsed},
        {"cell_mm", plan.grid.cell},
        {"box", {plan.box.x, plan.box.y, plan.box.z}},
        {"flat", plan.grid.flat},
        {"mirrors", plan.mirrors}};
    json["objects"] = plan.objects.has_value();
    json["labels"] = nlohmann::ordered_json::array();
    for (const LabelInfo& label : learned.model.labelSet()) {
        if (!label.objects) json["labels"].push_back(label.id);
    }
    return json.dump(2) + '\n';
}

void learnFrom(const LearnOptions& options) {
    const auto began = std::chrono::steady_clock::now();
    const auto elapsed = [&] {
        return std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
    };
    ListReader reader(options.folder);
    Warnings warnings = reader.layout().warnings;
    if (options.compute.settings.device == DevicePreference::Cuda)
        warnings.emplace_back("Learning runs on the CPU, and leaves the GPU to your own training.");
    LearningOptions how{.needsProcessorTime = options.needsProcessorTime,
                        .ramBudget = options.compute.settings.ramBudget,
                        .checkpoint = [&](const Model& model) { model.write(options.out); }};
    if (!options.start.empty()) how.start = Model::read(options.start);
    ObjectChoice objects{options.objects};
    if (const auto& at = options.region; !at.empty())
        objects.region = {{at[0], at[1], at[2]}, {at[3], at[4], at[5]}};
    TrainingSet trainingSet = trainingSetOf(reader, how.start, warnings, objects);
    requireDistinct({options.out, options.report});
    // A model may go on from itself.
    OutputGuard guard{.overwrite = options.overwrite};
    checkOutput(options.out, guard);
    guard.inputs.push_back(options.start);
    checkOutput(options.report, guard);

    const auto tell = [&, told = -1](double fraction) mutable {
        options.reporter.warn(std::exchange(warnings, {}));
        const int percent = static_cast<int>(100 * fraction);
        if (std::exchange(told, percent) == percent) return;
        if (options.reporter.inMessages) return sendMessage(ProgressMessage{fraction});
        if (options.showsProgress) std::cout << percent << "%\n" << std::flush;
    };
    how.seconds = options.seconds - (options.needsProcessorTime ? 0 : elapsed());
    Learned learned;
    try {
        options.compute.withinThreads([&] { learned = learn(std::move(trainingSet), how, {{}, tell}); });
    } catch (const Error&) {
        options.reporter.warn(warnings);
        options.reporter.warn(reader.passedOver());
        throw;
    }
    learned.model.write(options.out);
    std::ranges::move(learned.warnings(), std::back_inserter(warnings));
    options.reporter.warn(warnings);
    if (!options.report.empty()) writeFileAtomically(options.report, reportText(learned, elapsed()));
    if (options.reporter.inMessages) return options.reporter.warn(reader.passedOver());
    const Preparation& plan = learned.model.preparation;
    std::cout << "Learned " << (plan.objects ? "objects" : counted(std::ssize(plan.labels), "label"))
              << " from " << counted(learned.model.cases, "finished case") << " in "
              << counted(learned.steps, "step") << ".\n";
    endWithPassedOver(reader.passedOver());
}

}  // namespace

void addLearnCommand(CLI::App& program) {
    constexpr double kWeek = 7 * 24 * 3600;
    CLI::App& command =
        *program.add_subcommand("learn", "Learn a work list's labels from its finished cases");
    const auto options = std::make_shared<LearnOptions>();
    command.add_option("FOLDER", options->folder, "Studies, with their labels under labels/final/")
        ->required();
    command.add_option("--out", options->out, "The model to write, also every half minute meanwhile")
        ->required();
    command.add_option("--seconds", options->seconds, "How long to learn, on the clock (120)")
        ->check(CLI::Range(0.1, kWeek));
    command.add_flag("--processor-time", options->needsProcessorTime,
                     "On a busy machine, go on until it has had those seconds of processor time");
    command.add_option("--start", options->start, "A model to go on from");
    CLI::Option* objects = command.add_flag("--objects", options->objects,
                                            "The ids in the labels are separate objects of one kind");
    addRegionOption(command, options->region, "The objects are all labelled only")->needs(objects);
    options->compute.addTo(command);
    command.add_option("--report", options->report, "JSON of what was chosen, and what it took");
    command.add_flag("--progress", options->showsProgress, "Print a line at each percent");
    options->reporter.addTo(command);
    addOverwriteFlag(command, options->overwrite);
    command.callback([options] { options->reporter.run([&] { learnFrom(*options); }); });
}

}  // namespace limn::cli
