#include <CLI/CLI.hpp>

#include "app/cli/commands.h"
#include "app/cli/options.h"
#include "core/io/export.h"
#include "core/io/import_labels.h"

namespace limn::cli {
namespace {

struct ConvertOptions {
    std::filesystem::path input, out, labelTable;
    StudyOptions image;
};

void convert(ConvertOptions options) {
    if (options.image.path.empty()) {
        options.image.path = options.input;
        exportImage(options.out, options.image.open());
        return;
    }
    const Study study = options.image.open();
    checkLabelExport(options.out, study);
    const ImportedLabels labels = importLabels(options.input, study);
    printWarnings(labels.warnings);
    printWarnings(
        exportLabels(options.out, study, labels.voxels, withLabelTable(labels.names, options.labelTable)));
}

}  // namespace

void addConvertCommand(CLI::App& program) {
    CLI::App& command = *program.add_subcommand(
        "convert", "Write a study, or a segmentation on a study's grid, in another format");
    const auto options = std::make_shared<ConvertOptions>();
    command.add_option("INPUT", options->input, "A study or, with --image, a segmentation")->required();
    command.add_option("--out", options->out, "The file to write; its extension picks the format")
        ->required();
    CLI::Option* image = command.add_option("--image", options->image.path,
                                            "The study that the segmentation INPUT belongs to");
    options->image.addFlagsTo(command);
    addLabelTableOption(command, options->labelTable)->needs(image);
    command.callback([options] { convert(*options); });
}

}  // namespace limn::cli
