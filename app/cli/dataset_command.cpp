#include <CLI/CLI.hpp>
#include <iostream>

#include "app/cli/commands.h"
#include "app/cli/options.h"
#include "core/cases/list_dataset.h"
#include "core/io/text.h"

namespace limn::cli {
namespace {

struct DatasetOptions {
    DatasetRequest request;
    std::string format;
    std::filesystem::path labelTable;
    OnlyDone onlyDone = OnlyDone::Yes;
    Overwrite overwrite = Overwrite::No;
};

void writeDataset(const DatasetOptions& options) {
    DatasetRequest request = options.request;
    request.format = options.format == "nnunet" ? DatasetFormat::NnUnet : DatasetFormat::Decathlon;
    request.replacesDataSet = options.overwrite == Overwrite::Yes;
    request.labels = withLabelTable({}, options.labelTable);
    const DatasetSummary summary = exportList(request, options.onlyDone);
    printWarnings(summary.warnings);
    std::cout << "Wrote " << counted(summary.trainingCases, "training case") << " and "
              << counted(summary.testCases, "test case") << " to " << request.out.string() << ".\n";
    endWithPassedOver(summary.passedOver);
}

}  // namespace

void addDatasetCommand(CLI::App& program) {
    CLI::App& command =
        *program.add_subcommand("dataset", "Check a folder's labelled studies, and write them as a data set");
    const auto options = std::make_shared<DatasetOptions>();
    command.add_option("FOLDER", options->request.folder, "Studies, with their labels under labels/final/")
        ->required();
    command.add_option("--format", options->format, "The layout")
        ->required()
        ->check(CLI::IsMember({"nnunet", "decathlon"}));
    command.add_option("--out", options->request.out, "The data set's new folder, such as Dataset101_Liver")
        ->required();
    command.add_option("--channel", options->request.channel,
                       "The channel's name, such as CT, or each one's, as in CT,PET (the images' own)");
    command.add_option("--series", options->request.series,
                       "Which series of each study that has several, from 1");
    addReaderOption(command, options->request.reader);
    addOnlyDoneFlag(command, options->onlyDone);
    addOverwriteFlag(command, options->overwrite);
    addLabelTableOption(command, options->labelTable);
    command.callback([options] { writeDataset(*options); });
}

}  // namespace limn::cli
