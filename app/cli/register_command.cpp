#include <CLI/CLI.hpp>
#include <format>
#include <iostream>

#include "app/cli/commands.h"
#include "app/cli/options.h"
#include "core/display/units.h"
#include "core/io/resample.h"
#include "core/registration/registration.h"
#include "core/registration/transform_file.h"

namespace limn::cli {
namespace {

struct RegisterOptions {
    StudyOptions moving, fixed;
    RegistrationKind kind = RegistrationKind::Rigid;
    std::filesystem::path transform, out;
    ComputeOptions compute;
    Overwrite overwrite = Overwrite::No;
};

void registerStudies(const RegisterOptions& options) {
    if (options.transform.empty() && options.out.empty())
        throw InputError("There is nothing to write", "Give --transform, --out or both");
    if (!options.transform.empty())
        checkTransformName(options.transform, options.kind == RegistrationKind::Deformable);
    const Study moving = options.moving.open();
    Study fixed = options.fixed.open();
    if (!options.out.empty()) checkImageExport(options.out, fixed);
    OutputGuard guard{moving.files(), options.overwrite};
    std::ranges::copy(fixed.files(), std::back_inserter(guard.inputs));
    guard.check(options.transform, Output::Other);
    guard.check(options.out, Output::Image);

    const Transform found = registerImage(*moving.image, *fixed.image, options.kind);
    const Geometry grid = fixed.geometry();
    if (!options.transform.empty()) writeTransform(options.transform, found, grid);
    if (!options.out.empty()) {
        fixed.image = std::make_shared<const Image>(resampled(*moving.image, grid, found).image);
        exportImage(options.out, fixed);
    }
    std::cout << std::format("It has moved by {} on average.\n",
                             formatLength(distanceBetween(found, {}, grid), unitFor(grid, true)));
}

}  // namespace

void addRegisterCommand(CLI::App& program) {
    CLI::App& command = *program.add_subcommand("register", "Line an image up with another, of any modality");
    const auto options = std::make_shared<RegisterOptions>();
    command.add_option("MOVING", options->moving.path, "The study to move")->required();
    options->moving.addFlagsTo(command);
    command.add_option("--to", options->fixed.path, "The study that stays")->required();
    command.add_option("--to-series", options->fixed.choice.series, "Which series of that, from 1");
    command.add_option("--to-frame", options->fixed.choice.frame, "Which frame of that, from 1");
    const auto setKind = [options](const std::string& name) {
        using enum RegistrationKind;
        options->kind = name == "rigid" ? Rigid : (name == "affine" ? Affine : Deformable);
    };
    command.add_option_function<std::string>("--kind", setKind, "How it may move (rigid)")
        ->transform(CLI::IsMember({"rigid", "affine", "deformable"}, CLI::ignore_case));
    command.add_option("--transform", options->transform,
                       "ITK's file to write, from points of --to to points of MOVING");
    command.add_option("--out", options->out, "The image to write: MOVING on the other's grid");
    options->compute.addThreadsTo(command);
    addOverwriteFlag(command, options->overwrite);
    command.callback([options] { options->compute.withinThreads([&] { registerStudies(*options); }); });
}

}  // namespace limn::cli
