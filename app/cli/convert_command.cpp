#include <CLI/CLI.hpp>
#include <format>

#include "app/cli/commands.h"
#include "app/cli/options.h"
#include "core/cases/label_output.h"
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
    Overwrite overwrite = Overwrite::No;
};

/// Each object is called after the label that it was a part of.
void numberObjects(ImportedLabels& labels) {
    LabelSet names;
    Label last = kNoLabel;
    const auto number = [&](const LabelVolume& layer, int) {
        LabelVolume objects = numberedParts(layer, last);
        for (const Run& run : collectRuns(objects, layer, objects.heldBricks(),
                                          [](Label id, Label) { return id != kNoLabel; })) {
            last = std::max(last, run.value);
            if (labels.names.contains(run.under) && !names.contains(run.value))
                names.put({run.value, labels.names.describe(run.under).name + ' ' + std::to_string(run.value),
                           defaultColour(run.value)});
        }
        return objects;
    };
    if (labels.inTime.empty()) labels.voxels = labels.voxels.mapped(number);
    for (FrameLabels& frame : labels.inTime) frame.voxels = frame.voxels.mapped(number);
    labels.names = std::move(names);
}

/// Unless a frame is chosen, OME-Zarr gets all channels and time points, and other formats all of a series in
/// time.
void convertStudy(const ConvertOptions& options) {
    const StudyChoice& choice = options.image.choice;
    StudyChoice first = choice;
    first.frame = choice.frame.value_or(1);
    const Study study = openStudy(options.input, first);
    const bool isZarr = lowered(options.out.filename().string()).ends_with(".ome.zarr");
    const bool takesAll = !choice.frame && (isZarr || (study.time.points > 1 && study.channelCount() == 1));
    printWarnings(study.warnings);
    if (!choice.frame && !isZarr && study.frameCount > 1)
        printWarnings({std::format(
            "{}: There are {} frames, and {}. Choose one with --frame.", options.input.filename().string(),
            study.frameCount,
            takesAll ? "all are written" : "only the first is written, as only .ome.zarr takes channels")});
    OutputGuard{study.files(), options.overwrite}.check(options.out, Output::Image);
    takesAll ? exportAllFrames(options.out, study) : exportImage(options.out, study);
}

void convert(ConvertOptions options) {
    if (options.image.path.empty()) return convertStudy(options);
    const std::string name = lowered(options.out.filename().string());
    const bool measures = namesMeasurements(options.out), contours = lowered(options.as) == "rtstruct";
    if (options.measure) checkTableName(options.out);
    if (!options.as.empty() && (!name.ends_with(".dcm") || (!contours && name.ends_with(".rtstruct.dcm"))))
        throw InputError(options.out, "--as is for DICOM, and must suit the name", "End the name with .dcm");
    StudyChoice& choice = options.image.choice;
    const bool wantsCurve = measures && choice.framesAre == FramesAre::TimePoints;
    if (wantsCurve || (!choice.frame && !contours &&
                       framesAreBy(std::array{LabelFile{options.input}}) != FramesAre::Channels))
        choice = inTimeWith(choice, options.input);
    const LoadedStudy loaded = options.image.openCase(Companions::No);
    const Study& study = loaded.study;
    checkLabelExport(options.out, contours ? study.asDicom() : study);
    guardOf(loaded, {options.input, options.labelTable}, options.overwrite)
        .check(options.out, Output::Labels);
    ImportedLabels labels = importLabels(options.input, study);
    printWarnings(labels.warnings);
    if (!study.inTime) labels.inTime.clear();
    if (wantsCurve && study.inTime) labels.inTime = framesOn(study, labels);
    labels.names = withLabelTable(labels.names, options.labelTable);
    if ((measures || options.objects) && censusOf(labels.frames()).empty())
        printWarnings({options.input.string() + ": It has no labelled voxel."});
    if (options.objects && !measures) numberObjects(labels);
    const MadeBy maker = makerOf(options.input) == MadeBy::Model ? MadeBy::Model : MadeBy::Person;
    printWarnings(contours
                      ? exportStructureSet(options.out, study, labels.voxels, labels.names, {}, maker)
                      : writeCaseLabels(options.out, study, imagesOf(study, loaded.work), labels.frames(),
                                        labels.names, maker, EachPart{options.objects}));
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
    command.add_flag("--measure", options->measure, "Insist on a table of measurements, which any .csv is")
        ->needs(image);
    command.add_option("--as", options->as, "What a .dcm holds: seg or rtstruct")
        ->check(CLI::IsMember({"seg", "rtstruct"}, CLI::ignore_case))
        ->needs(image);
    addRamBudgetOption(command);
    addOverwriteFlag(command, options->overwrite);
    command.callback([options] { convert(*options); });
}

}  // namespace limn::cli
