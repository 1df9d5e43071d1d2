#include <CLI/CLI.hpp>
#include <iostream>

#include "app/cli/commands.h"
#include "app/cli/options.h"
#include "core/proposals/survey.h"

namespace limn::cli {
namespace {

struct SurveyOptions {
    std::filesystem::path folder, model;
    ComputeOptions compute;
    Reporter reporter;
};

void survey(const SurveyOptions& options) {
    const Model model = Model::read(options.model);
    ListReader reader(options.folder);
    Warnings passedOver = reader.passedOver();
    options.compute.run([&](Compute& compute) {
        for (const std::size_t index : surveyOrder(reader)) {
            const Assessment assessment = assessmentOf(reader, index, model, compute);
            std::cout << (options.reporter.inMessages ? lineOf(assessment) : assessment.line()) << '\n'
                      << std::flush;
            if (!assessment.error.empty())
                passedOver.push_back(assessment.name + " is passed over. " + assessment.error);
        }
    });
    if (!options.reporter.inMessages) endWithPassedOver(passedOver);
}

}  // namespace

void addSurveyCommand(CLI::App& program) {
    CLI::App& command = *program.add_subcommand(
        "survey", "Print a model's doubt about each case, and its Dice on the finished ones");
    const auto options = std::make_shared<SurveyOptions>();
    command.add_option("FOLDER", options->folder, "A work list")->required();
    command.add_option("--model", options->model, "As learn or the window wrote it")->required();
    options->compute.addTo(command);
    options->reporter.addTo(command);
    command.callback([options] { options->reporter.run([&] { survey(*options); }); });
}

}  // namespace limn::cli
