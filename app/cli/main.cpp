#include <CLI/CLI.hpp>
#include <iostream>

#include "app/cli/commands.h"
#include "core/base/error.h"
#include "core/io/part_path.h"
#include "core/platform/private_folder.h"

namespace {

constexpr int kFailed = 1, kUnusableInput = 2;

int fail(int status, const char* message) {
    std::cerr << "error: " << message << '\n';
    return status;
}

int run(int argc, char** argv) {
    using namespace limn::cli;
    limn::PartPath::removeOnTermination();
    limn::PrivateFolder::removeAbandoned();
    CLI::App program("Limn's work on volumes and labels, without a window", "limn-cli");
    program.set_version_flag("--version", "limn-cli " LIMN_VERSION);
    program.require_subcommand(0, 1);
    addInfoCommand(program);
    addConvertCommand(program);
    addCompareCommand(program);
    addMeasureCommand(program);
    addSnapshotCommand(program);
    addRefineCommand(program);
    addCarryCommand(program);
    addRegisterCommand(program);
    addCropsCommand(program);
    addDatasetCommand(program);
    addLearnCommand(program);
    addPredictCommand(program);
    addSurveyCommand(program);
    addServeCommand(program);

    // A shell completes a Zarr folder's name with a slash.
    for (CLI::App* command : program.get_subcommands({})) {
        if (CLI::Option* out = command->get_option_no_throw("--out"))
            out->transform([](const std::string& name) {
                return name.ends_with(".zarr/") ? name.substr(0, name.size() - 1) : name;
            });
    }

    try {
        program.parse(argc, argv);
    } catch (const CLI::Success& request) {
        return program.exit(request);
    } catch (const CLI::ParseError& error) {
        throw limn::InputError(error.what(), "Add --help to see what the command takes");
    }
    if (program.get_subcommands().empty()) {
        throw limn::InputError("No command was given", "Run limn-cli --help to list them");
    }
    return std::cout.flush() ? 0 : fail(kFailed, "Standard output cannot be written. Free some space.");
}

}  // namespace

int main(int argc, char** argv) {
    try {
        return run(argc, argv);
    } catch (const limn::InputError& error) {
        return fail(kUnusableInput, error.what());
    } catch (const std::bad_alloc&) {
        return fail(kFailed, "There is not enough memory. Close other programs, or use a larger machine.");
    } catch (const std::exception& error) {
        return fail(kFailed, error.what());
    }
}
