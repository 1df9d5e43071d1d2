#include <CLI/CLI.hpp>

#include "app/cli/commands.h"
#include "app/cli/options.h"
#include "core/cases/measurement_table.h"
#include "core/edit/parts.h"
#include "core/io/export.h"
#include "core/io/import_labels.h"
#include "core/io/text.h"

namespace limn::cli {
namespace {

struct ConvertOptions {
    std::filesystem::path input, out, labelTable;
    StudyOptions image;
    std::string as;
    bool objects = false, measure = false;
};

/// Each object is called after the label that it was a part of.
void numberObjects(ImportedLabels& labels) {
    LabelSet names;
    Label last = kNoLabel;
    labels.voxels = labels.voxels.mapped([&](const LabelVolume& layer, int) {
        LabelVolume objects = numberedParts(layer, last);
        for (const Run& run : collectRuns(objects, layer, filledBricks(objects, objects.box()),
                                          [](Label id, Label) { return id != kNoLabel; })) {
            last = std::max(last, run.value);
            if (labels.names.contains(run.under) && !names.contains(run.value))
                names.put({run.value, labels.names.describe(run.under).name + ' ' + std::to_string(run.value),
                           defaultColour(run.value)});
        }
        return objects;
    });
    labels.names = std::move(names);
}

void convert(ConvertOptions options) {
    if (options.image.path.empty()) {
        options.image.path = options.input;
        exportImage(options.out, options.image.open());
        return;
    }
    const std::string name = lowered(options.out.filename().string());
    const bool measures = options.measure || ((options.objects || !options.image.with.empty()) &&
                                              name.ends_with(".csv") && !name.ends_with(".colours.csv"));
    if (measures) checkTableName(options.out);
    if (!options.as.empty() && !name.ends_with(".dcm"))
        throw InputError(options.out, "--as is for DICOM", "End the name with .dcm");
    const LoadedStudy loaded = options.image.openCase(Companions::No);
    const Study study = guardedStudy(loaded.study, loaded.work);
    const bool contours =
        options.as.empty() ? name.ends_with(kStructureSetKind.extension) : lowered(options.as) == "rtstruct";
    checkLabelExport(options.out, contours ? study.asDicom() : study);
    ImportedLabels labels = importLabels(options.input, study);
    printWarnings(labels.warnings);
    labels.names = withLabelTable(labels.names, options.labelTable);
    if ((measures || options.objects) && labels.voxels.allZero())
        printWarnings({options.input.string() + ": It has no labelled voxel."});
    if (measures) {
        if (!study.spacingKnown) printWarnings({"The study's spacing is unknown, so sizes assume 1 mm."});
        writeTable(options.out, formatMeasurements(
                                    {MeasurementTable::of(imagesOf(loaded.study, loaded.work), labels.voxels,
                                                          labels.names, EachPart{options.objects})}));
        return;
    }
    if (options.objects) numberObjects(labels);
    printWarnings(
        (contours ? exportStructureSet : exportLabels)(options.out, study, labels.voxels, labels.names, {}));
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
    options->image.addImagesTo(command);
    command.get_option("--with")->needs(image);
    addLabelTableOption(command, options->labelTable)->needs(image);
    command
        .add_flag("--objects", options->objects,
                  "Give each connected part of a label a row, or an id, of its own")
        ->needs(image);
    command
        .add_flag("--measure", options->measure,
                  "Add diameters and centres to a .csv, as --objects and --with do")
        ->needs(image);
    command.add_option("--as", options->as, "What a .dcm holds: seg or rtstruct")
        ->check(CLI::IsMember({"seg", "rtstruct"}, CLI::ignore_case))
        ->needs(image);
    command.callback([options] { convert(*options); });
}

}  // namespace limn::cli
