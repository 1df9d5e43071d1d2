#pragma once

namespace CLI {
class App;
}

// Each adds subcommands, whose callbacks do the work and throw on failure.

namespace limn::cli {

void addInfoCommand(CLI::App& program);
void addConvertCommand(CLI::App& program);
void addMeasureCommand(CLI::App& program);
void addCompareCommand(CLI::App& program);
void addSnapshotCommand(CLI::App& program);
void addRefineCommand(CLI::App& program);
void addCarryCommand(CLI::App& program);
void addRegisterCommand(CLI::App& program);
void addCropsCommand(CLI::App& program);
void addDatasetCommand(CLI::App& program);
void addLearnCommand(CLI::App& program);
void addPredictCommand(CLI::App& program);
void addSurveyCommand(CLI::App& program);
void addServeCommand(CLI::App& program);

}  // namespace limn::cli
