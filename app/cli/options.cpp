#include "app/cli/options.h"

#include <CLI/CLI.hpp>
#include <iostream>

#include "core/base/parallel.h"
#include "core/edit/proposal.h"
#include "core/io/label_table.h"
#include "core/learn/messages.h"
#include "core/volume/chunk_cache.h"
#include "gpu/cuda_driver.h"

namespace limn::cli {

void warnOfMoved(const Work& work, const LabelLayers& result) {
    if (const std::set<Label> moved = movedLabels(work, result); !moved.empty())
        printWarnings({explainMoved(moved, work.labelSet)});
}

void printWarnings(const Warnings& warnings) {
    for (const std::string& warning : warnings) std::cerr << "warning: " << warning << '\n';
}

void Reporter::addTo(CLI::App& command) {
    command.add_flag("--messages", inMessages,
                     "Print progress, warnings and errors as lines of JSON, for another program");
}

void Reporter::warn(const Warnings& warnings) const {
    if (!inMessages) return printWarnings(warnings);
    for (const std::string& warning : warnings) sendMessage(WarningMessage{warning});
}

void Reporter::run(const std::function<void()>& work) const try {
    work();
} catch (const std::exception& error) {
    if (inMessages) sendMessage(FailureMessage::of(error));
    throw;
}

void addScribblesOptions(CLI::App& command, OpenRequest& request) {
    command.add_option("--scribbles", request.scribbles, "A label volume of strokes, in which 0 is unmarked");
    command.add_option("--background", request.background, "The value of \"none of these\" strokes (255)")
        ->check(CLI::Range(Label{1}, kBackgroundStroke));
}

CLI::Option* addRegionOption(CLI::App& command, std::vector<std::int64_t>& numbers, const std::string& help) {
    return command
        .add_option("--region", numbers, help + " from voxel X0,Y0,Z0 up to, not including, X1,Y1,Z1")
        ->delimiter(',')
        ->expected(6);
}

CLI::Option* addLabelTableOption(CLI::App& command, std::filesystem::path& table) {
    return command.add_option("--label-table", table, "Names and colours, from ITK-SNAP or Slicer");
}

LabelSet withLabelTable(LabelSet names, const std::filesystem::path& table) {
    if (table.empty()) return names;
    for (const LabelInfo& label : readLabelTable(table)) names.putName(label);
    return names;
}

void addReaderOption(CLI::App& command, std::string& reader) {
    command.add_option("--reader", reader, "Take this reader's labels of the work list (the list's own)")
        ->type_name("NAME");
}

void addOverwriteFlag(CLI::App& command, Overwrite& overwrite) {
    command.add_flag_callback(
        "--overwrite", [&overwrite] { overwrite = Overwrite::Yes; },
        "Replace even an input, a scan, or finished labels");
}

void addOnlyDoneFlag(CLI::App& command, OnlyDone& onlyDone) {
    command.add_flag_function(
        "--only-done,!--no-only-done", [&onlyDone](std::int64_t count) { onlyDone = OnlyDone{count > 0}; },
        "Whether to leave out the cases that are flagged or in progress (it does)");
}

OutputGuard guardOf(const LoadedStudy& loaded, const std::vector<std::filesystem::path>& inputs,
                    Overwrite overwrite) {
    OutputGuard guard{filesOf(loaded.study, loaded.work.images), overwrite};
    guard.inputs.insert(guard.inputs.end(), inputs.begin(), inputs.end());
    return guard;
}

void requireDistinct(const std::vector<std::filesystem::path>& outputs) {
    for (const std::filesystem::path& output : outputs) {
        if (std::ranges::count_if(outputs, std::bind_front(isSamePlace, output)) > 1)
            throw InputError(output, "Two files of this command have this name", "Choose another for one");
    }
}

void endWithPassedOver(const Warnings& passedOver) {
    printWarnings(passedOver);
    if (!passedOver.empty())
        throw InputError("Some files or cases were passed over, and the rest is done",
                         "See the warnings above; limn-cli info FOLDER shows what each file was taken for");
}

void StudyOptions::addFlagsTo(CLI::App& command) {
    command.add_option("--series", choice.series, "Which series, from 1, as info lists them");
    command.add_option("--frame", choice.frame, "Which time point or channel, from 1");
    command
        .add_option_function<std::string>(
            "--frames", [this](const std::string& what) { choice.framesAre = FramesAre{what == "time"}; },
            "What the frames are, if not what the file says")
        ->transform(CLI::IsMember({"time", "channels"}, CLI::ignore_case));
}

void StudyOptions::addTo(CLI::App& command) {
    command.add_option("STUDY", path, "A volume file, a DICOM file or DICOMDIR, or a folder of slices")
        ->required();
    addFlagsTo(command);
}

Study StudyOptions::open() const {
    Study study = openStudy(path, choice);
    printWarnings(study.warnings);
    return study;
}

void StudyOptions::addImagesTo(CLI::App& command) {
    command.add_option("--with", with, "A further image of the case; may be repeated")
        ->type_name("IMAGE")
        ->allow_extra_args(false);
}

LoadedStudy StudyOptions::openCase(Companions companions) const {
    LoadedStudy loaded = openImages({.path = path, .choice = choice, .with = with}, companions);
    printWarnings(std::exchange(loaded.warnings, {}));
    return loaded;
}

void addRamBudgetOption(CLI::App& command, MemoryLimit* limit) {
    const auto set = [limit](const std::string& text) {
        const MemoryLimit given = MemoryLimit::parse(text);
        ChunkCache::shared().setRamBudget(given);
        if (limit) *limit = given;
    };
    command
        .add_option_function<std::string>(
            "--ram-budget", set, "Most working memory; a larger stack in a file stays on the disk (25%)")
        ->type_name("SIZE");
}

void ComputeOptions::addTo(CLI::App& command) {
    const auto setDevice = [this](const std::string& name) {
        using enum DevicePreference;
        settings.device = name == "cpu" ? Cpu : (name == "cuda" ? Cuda : Auto);
    };
    command.add_option_function<std::string>("--device", setDevice, "Where the work should run (auto)")
        ->transform(CLI::IsMember({"auto", "cpu", "cuda"}, CLI::ignore_case));
    command.add_option("--gpu", settings.gpu, "The card's number, as in nvidia-smi (the freest)")
        ->check(CLI::Range(0, 1023));

    command
        .add_option_function<std::string>(
            "--vram-budget",
            [this](const std::string& text) { settings.vramBudget = MemoryLimit::parse(text); },
            "Most GPU memory to use: 512M, 2G or a share (50%)")
        ->type_name("SIZE");
    addRamBudgetOption(command, &settings.ramBudget);
    addThreadsTo(command);
}

void ComputeOptions::addThreadsTo(CLI::App& command) {
    command.add_option("--threads", threads, "Most CPU threads to compute on (all)")
        ->check(CLI::Range(1, 4096));
}

void ComputeOptions::withinThreads(const std::function<void()>& work) const {
    withThreads(threads > 0 ? threads : threadCount(), work);
}

void ComputeOptions::run(const std::function<void(Compute&)>& work) const {
    Compute compute(makeCudaDriver(), settings);
    withinThreads([&] { work(compute); });
}

}  // namespace limn::cli
