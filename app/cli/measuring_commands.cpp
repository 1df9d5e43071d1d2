#include <CLI/CLI.hpp>
#include <format>
#include <iostream>
#include <nlohmann/json.hpp>

#include "app/cli/commands.h"
#include "app/cli/options.h"
#include "core/cases/comparison.h"
#include "core/cases/measurement_table.h"
#include "core/io/export.h"
#include "core/io/folder_entries.h"
#include "core/io/text.h"

namespace limn::cli {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

struct CompareOptions {
    fs::path labels, reference;
    StudyOptions image;
    double tolerance = kUsualTolerance;
    bool json = false;
};

struct MeasureOptions {
    fs::path folder, out;
    bool objects = false;
};

Json jsonOf(const Comparison& comparison) {
    Json list = Json::array();
    for (const Agreement& label : comparison.labels) {
        list.push_back(
            {{"id", label.id},
             {"name", comparison.names.describe(label.id).name},
             {"dice", label.dice},
             {"surface_dice", label.surfaceDice},
             {"hd95_mm", label.hd95 ? Json(*label.hd95) : Json()},
             {"volume_ml", static_cast<double>(label.voxels) * comparison.voxelVolume},
             {"reference_ml", static_cast<double>(label.referenceVoxels) * comparison.voxelVolume}});
    }
    return list;
}

void print(const Comparison& comparison) {
    const auto line = [](const auto&... cells) {
        std::cout << std::format("{:>6} {:>7} {:>13} {:>9} {:>11} {:>13}  {}\n", cells...);
    };
    if (!comparison.name.empty()) std::cout << singleLine(comparison.name) << '\n';
    if (comparison.labels.empty()) {
        std::cout << (comparison.error.empty() ? "Neither has a label.\n" : "Not compared.\n");
        return;
    }
    line("Id", "Dice", "Surface Dice", "HD95 mm", "Volume mL", "Reference mL", "Name");
    for (const Agreement& label : comparison.labels) {
        const auto volume = [&](std::int64_t voxels) {
            return std::format("{:.4g}", static_cast<double>(voxels) * comparison.voxelVolume);
        };
        line(label.id, std::format("{:.3f}", label.dice), std::format("{:.3f}", label.surfaceDice),
             label.hd95 ? std::format("{:.3g}", *label.hd95) : "missing", volume(label.voxels),
             volume(label.referenceVoxels), singleLine(comparison.names.describe(label.id).name));
    }
}

void compare(const CompareOptions& options) {
    if (!(options.tolerance >= 0) || std::isinf(options.tolerance))
        throw InputError("--tolerance is no distance", "Give 0 or more millimetres");
    for (const fs::path& path : {options.labels, options.reference}) {
        if (!isThere(path)) throw InputError(path, "There is no such file or folder", "Check the name");
    }
    const bool folders = isFolder(options.labels);
    if (folders != isFolder(options.reference) || (folders && !options.image.path.empty()))
        throw InputError("One is a folder and another is a file",
                         "Give two files, or two folders and no --image");

    if (options.image.path.empty() && (options.image.choice.series || options.image.choice.frame))
        throw InputError("--series and --frame choose within a study", "Give that with --image");

    Warnings warnings;
    Json json{{"tolerance_mm", options.tolerance}};
    std::vector<Comparison> cases;
    if (folders) {
        FolderComparison all = compareFolders(options.labels, options.reference, options.tolerance, warnings);
        cases = std::move(all.cases);
        for (const Comparison& one : cases) {
            json["cases"].push_back({{"name", one.name}, {"labels", jsonOf(one)}});
            if (!one.error.empty()) json["cases"].back()["error"] = one.error;
        }
        json["without_reference"] = all.withoutReference;
        json["without_labels"] = all.withoutLabels;
    } else {
        cases = {compareFiles(options.labels, options.reference,
                              options.image.path.empty() ? std::nullopt : std::optional(options.image.open()),
                              options.tolerance, warnings)};
        json["labels"] = jsonOf(cases[0]);
    }
    printWarnings(warnings);
    if (options.json) {
        std::cout << json.dump(2, ' ', false, Json::error_handler_t::replace) << '\n';
    } else {
        std::ranges::for_each(cases, print);
    }
    if (const auto failed =
            std::ranges::count_if(cases, [](const Comparison& one) { return !one.error.empty(); }))
        throw InputError(counted(failed, "case") + " could not be compared", "See the warnings above");
}

void measure(const MeasureOptions& options) {
    checkTableName(options.out);
    if (!isFolder(options.folder))
        throw InputError(options.folder, "This is no folder",
                         "For one case, use convert LABELS --image STUDY --measure");
    Warnings warnings;
    try {
        writeTable(options.out,
                   formatMeasurements(measureList(options.folder, EachPart{options.objects}, warnings)));
    } catch (const Error&) {
        printWarnings(warnings);
        throw;
    }
    printWarnings(warnings);
}

}  // namespace

void addMeasuringCommands(CLI::App& program) {
    CLI::App& comparing = *program.add_subcommand(
        "compare", "Give Dice, surface Dice, HD95 and volumes of labels against a reference");
    const auto pair = std::make_shared<CompareOptions>();
    comparing.add_option("LABELS", pair->labels, "A label file, or a folder of them")->required();
    comparing.add_option("REFERENCE", pair->reference, "The same; folders are matched by name")->required();
    comparing.add_option("--tolerance", pair->tolerance, "For surface Dice, in millimetres (1)")
        ->type_name("MM");
    comparing.add_option("--image", pair->image.path,
                         "Compare on this study's grid, as two DICOM files need");
    pair->image.addFlagsTo(comparing);
    comparing.add_flag("--json", pair->json, "Print JSON");
    comparing.callback([pair] { compare(*pair); });

    CLI::App& measuring =
        *program.add_subcommand("measure", "Write one table of the labels of a whole work list");
    const auto list = std::make_shared<MeasureOptions>();
    measuring.add_option("FOLDER", list->folder, "Studies, with their labels")->required();
    measuring.add_option("--out", list->out, "The .csv to write")->required();
    measuring.add_flag("--objects", list->objects, "Give each connected part of a label a row of its own");
    measuring.callback([list] { measure(*list); });
}

}  // namespace limn::cli
