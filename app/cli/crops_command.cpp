#include <CLI/CLI.hpp>
#include <format>
#include <iostream>
#include <nlohmann/json.hpp>
#include <sstream>

#include <utility>
#include "app/cli/commands.h"
#include "app/cli/options.h"
#include "core/crops/crop_export.h"
#include "core/crops/crop_statistics.h"
#include "core/crops/monai_transform.h"
#include "core/io/atomic_file.h"
#include "core/io/import_labels.h"
#include "core/volume/overlap.h"

namespace limn::cli {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

struct CropsOptions {
    StudyOptions study;
    ComputeOptions compute;
    CropSettings settings;
    fs::path labels;
    std::optional<fs::path> out, report;
    bool monai = false;
    Overwrite overwrite = Overwrite::No;
};

/// Written as the crops arrive, so that its memory does not depend on their number.
class Report {
public:
    explicit Report(const fs::path& file) : file_(file) { file_.write("{\"crops\":[\n"); }

    void add(const CropPlacement& crop, const CropContents& contents, const Study& study) {
        Json counts = Json::object();
        for (const auto& [label, voxels] : contents.labelVoxels) counts[std::to_string(label)] = voxels;
        Json entry{{"centre", {crop.centre.x, crop.centre.y, crop.centre.z}},
                   {"start", {crop.start.x, crop.start.y, crop.start.z}},
                   {"positive", crop.positive},
                   {"padded_voxels", contents.paddedVoxels},
                   {"label_voxels", counts}};
        if (study.inTime) entry["frame"] = study.timePoint() + 1;
        file_.write((std::exchange(empty_, false) ? "" : ",\n") + entry.dump());
    }

    void commit(const RunReport& run, const Warnings& warnings) {
        const Json rest{{"device", run.device == DeviceKind::Cuda ? "cuda" : "cpu"},
                        {"reason", run.reason},
                        {"peak_device_bytes", run.peakDeviceBytes},
                        {"peak_host_bytes", run.peakHostBytes},
                        {"warnings", warnings}};
        file_.write("\n]," + rest.dump(-1, ' ', false, Json::error_handler_t::replace).substr(1) + "\n");
        file_.commit();
    }

private:
    AtomicFile file_;
    bool empty_ = true;
};

void printShares(const CropStatistics& statistics, const LabelSet& names) {
    const auto print = [&](const std::string& name, const CropStatistics::Share& share) {
        const double percent =
            100 * static_cast<double>(share.voxels) / static_cast<double>(statistics.voxels());
        std::cout << std::format("{}: {:.3g}% of the voxels, in {} of {} crops\n", name, percent, share.crops,
                                 statistics.crops());
    };
    for (const auto& [label, share] : statistics.labels()) print(names.describe(label).name, share);
    print("Padding", statistics.padding());
}

/// The study's own frame, or each time point that is drawn, with one label a voxel.
std::map<int, LabelVolume> framesToCrop(const ImportedLabels& labels, const Study& study,
                                        const fs::path& file) {
    std::map<int, LabelVolume> frames;
    std::string loss;
    for (int point = 0; point < study.timePoints(); ++point) {
        if (study.inTime && !labels.inTime.empty() && !labels.inTime[point].isDrawn()) continue;
        const Flattened flat(study.inTime && !labels.inTime.empty() ? labels.inTime[point].voxels
                                                                    : labels.voxels);
        if (loss.empty()) loss = flat.explanation(labels.names);
        frames.emplace(point, flat.labels);
        if (labels.inTime.empty()) break;
    }
    if (!loss.empty()) printWarnings({loss});
    if (frames.empty())
        throw InputError(file, "No frame of these labels is drawn", "Choose a frame with --frame");
    return frames;
}

void runCrops(CropsOptions options) {
    options.settings.validate();
    StudyChoice& choice = options.study.choice;
    if (!choice.frame && framesAreBy(std::array{LabelFile{options.labels}}) != FramesAre::Channels)
        choice = inTimeWith(choice, options.labels);
    LoadedStudy loaded = options.study.openCase(Companions{options.out && !choice.frame && !choice.series});
    const Study& study = loaded.study;
    const OutputGuard guard = guardOf(loaded, {options.labels}, options.overwrite);
    const ImportedLabels labels = importLabels(options.labels, study);
    printWarnings(labels.warnings);
    const std::map<int, LabelVolume> frames = framesToCrop(labels, study, options.labels);
    if (options.report) guard.check(*options.report, Output::Other);

    options.compute.run([&](Compute& compute) {
        std::optional<CropSampler> sampler;
        std::optional<CropExport> files;
        std::optional<Report> report;
        Census census;
        for (const auto& entry : frames) census.merge(entry.second.census());
        CropStatistics statistics(census);
        RunReport run;
        Warnings warnings;
        for (const auto& [point, voxels] : frames) {
            loaded.showTimePoint(point);
            CropSettings settings = options.settings;
            settings.seed += point;
            sampler.emplace(CropRequest{study.image, voxels, settings});
            if (options.out && !files)
                files.emplace(*options.out, guard, study, labels.names, loaded.work.images,
                              settings.padValue);
            if (options.report && !report) report.emplace(*options.report);
            if (files) files->showTimePoint(point);
            run = streamCrops(compute, *sampler, [&](const Crop& crop) {
                const CropContents contents = CropContents::of(crop, study.image->size());
                statistics.add(contents);
                if (files) files->add(crop);
                if (report) report->add(crop.placement, contents, study);
            });
            for (const std::string& warning : sampler->warnings()) {
                if (std::ranges::count(warnings, warning) == 0) warnings.push_back(warning);
            }
        }

        std::ranges::move(statistics.warnings(labels.names), std::back_inserter(warnings));
        if (options.compute.settings.device == DevicePreference::Cuda && run.device != DeviceKind::Cuda) {
            warnings.push_back("The crops were cut on the CPU: " + run.reason);
        }
        if (report) report->commit(run, warnings);
        for (const std::string& warning : warnings)
            printWarnings({options.labels.filename().string() + ": " + warning});
        if (files) printWarnings(files->commit());
        if (options.monai) {
            std::cout << monaiTransform(sampler->request());
        } else {
            printShares(statistics, labels.names);
        }
    });
}

/// Reads numbers with `separator` between them. Throws InputError, which shows `example`, for any other text.
template <typename... Numbers>
void parseNumbers(const std::string& text, char separator, std::string_view example, Numbers&... numbers) {
    std::istringstream in(separator + text);
    char found = 0;
    if (!(... && (in >> found >> numbers && found == separator)) || !(in >> std::ws).eof()) {
        throw InputError(std::format("\"{}\" cannot be read", text),
                         std::format("Write it as in {}", example));
    }
}

void addLabelRatio(CropSettings& settings, const std::string& text) {
    std::int64_t label = 0;
    double ratio = 0;
    parseNumbers(text, ':', "--ratios 0:1,1:2, with each label's id and ratio", label, ratio);
    if (label < 0 || label > kMaxLabel || !settings.labelRatios.emplace(label, ratio).second) {
        throw InputError(std::format("--ratios cannot use label {}", label),
                         std::format("Give ids from 0 to {}, each once", kMaxLabel));
    }
}

void addSamplingOptions(CLI::App& command, CropSettings& settings) {
    const auto setSize = [&](const std::string& text) {
        parseNumbers(text, ',', "--size 96,96,64", settings.size.x, settings.size.y, settings.size.z);
    };
    command.add_option_function<std::string>("--size", setSize, "Voxels along the file's axes")
        ->type_name("X,Y,Z")
        ->required();
    command.add_option("--count", settings.count, "How many crops")->required();
    auto* positive = command.add_option("--pos", settings.positive, "Ratio of crops centred on a label (1)");
    auto* negative = command.add_option("--neg", settings.negative, "Ratio of crops centred elsewhere (1)");
    const auto setRatios = [&](const std::vector<std::string>& items) {
        for (const std::string& item : items) addLabelRatio(settings, item);
    };
    command
        .add_option_function<std::vector<std::string>>("--ratios", setRatios,
                                                       "A ratio for each label; 0 is unlabelled")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->type_name("ID:RATIO,")
        ->excludes(positive, negative);
    command.add_option("--threshold", settings.threshold, "Unlabelled centres must be above this intensity");
    command.add_option("--seed", settings.seed, "The same seed gives the same crops (0)");
}

void addCuttingOptions(CLI::App& command, CropSettings& settings) {
    command.add_option("--rotate", settings.rotation, "Turn by up to this many degrees about each axis (0)");
    command.add_option("--zoom", settings.zoom, "Magnify by 1 ± up to this much (0)");
    const auto setFlips = [&](const std::vector<std::string>& axes) {
        for (const std::string& axis : axes) settings.flips.at(axis[0] - 'x') = true;
    };
    command
        .add_option_function<std::vector<std::string>>("--flip", setFlips,
                                                       "Reverse these axes in half of the crops")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->check(CLI::IsMember({"x", "y", "z"}));
    const auto setSpacing = [&](const std::string& text) {
        auto& [x, y, z] = settings.spacing.emplace();
        parseNumbers(text, ',', "--spacing 1,1,2.5", x, y, z);
    };
    command.add_option_function<std::string>("--spacing", setSpacing, "Resample to these millimetres")
        ->type_name("X,Y,Z");
    command.add_option("--pad-value", settings.padValue, "The intensity of padding (0)");
}

}  // namespace

void addCropsCommand(CLI::App& program) {
    const auto options = std::make_shared<CropsOptions>();
    CLI::App& command = *program.add_subcommand("crops", "Cut and measure the crops that training will see");
    options->study.addTo(command);
    options->study.addImagesTo(command);
    command.add_option("--labels", options->labels, "The study's labels")->required();
    addSamplingOptions(command, options->settings);
    addCuttingOptions(command, options->settings);
    command.add_option("--out", options->out, "A folder to save the crops in, as NIfTI pairs");
    command.add_option("--report", options->report, "A JSON file that describes each crop");
    command.add_flag("--monai", options->monai, "Print the matching MONAI transform instead of the shares");
    options->compute.addTo(command);
    addOverwriteFlag(command, options->overwrite);
    command.callback([options] { runCrops(*options); });
}

}  // namespace limn::cli
