#pragma once

#include <filesystem>

#include "core/base/error.h"
#include "core/cases/open_case.h"
#include "core/compute/compute.h"
#include "core/session/list_reader.h"

namespace CLI {
class App;
class Option;
}  // namespace CLI

// What several commands share. Options write into their targets, which must outlive the parsing.

namespace limn::cli {

/// Warns of proposed labels that the strokes have overruled.
void warnOfMoved(const Work& work, const LabelLayers& result);

void printWarnings(const Warnings& warnings);

/// Where `learn` and `survey` say things: in words, or with --messages in the lines that another process
/// reads.
struct Reporter {
    void addTo(CLI::App& command);
    void warn(const Warnings& warnings) const;
    /// Also passes on what `work` throws.
    void run(const std::function<void()>& work) const;

    bool inMessages = false;
};

/// --scribbles and --background.
void addScribblesOptions(CLI::App& command, OpenRequest& request);

/// Six numbers: a box's first voxel, and the one beyond its last.
CLI::Option* addRegionOption(CLI::App& command, std::vector<std::int64_t>& numbers, const std::string& help);
CLI::Option* addLabelTableOption(CLI::App& command, std::filesystem::path& table);
/// The names, overridden by those of the table if one is given.
LabelSet withLabelTable(LabelSet names, const std::filesystem::path& table);

/// --reader.
void addReaderOption(CLI::App& command, std::string& reader);
/// --ram-budget. It sets the budget of stacks, and `limit` if that is given.
void addRamBudgetOption(CLI::App& command, MemoryLimit* limit = nullptr);
/// --overwrite.
void addOverwriteFlag(CLI::App& command, Overwrite& overwrite);
/// --only-done, which is the default, and --no-only-done.
void addOnlyDoneFlag(CLI::App& command, OnlyDone& onlyDone);
/// Of the case's images and these other inputs.
OutputGuard guardOf(const LoadedStudy& loaded, const std::vector<std::filesystem::path>& inputs,
                    Overwrite overwrite);
/// Throws InputError if two of a command's outputs have one name.
void requireDistinct(const std::vector<std::filesystem::path>& outputs);
/// Prints the sentences. If there are any, it throws InputError, so call it once all else is written.
void endWithPassedOver(const Warnings& passedOver);

struct StudyOptions {
    std::filesystem::path path;
    StudyChoice choice;
    std::vector<std::filesystem::path> with;

    /// STUDY, --series, --frame and --frames.
    void addTo(CLI::App& command);
    /// All but STUDY.
    void addFlagsTo(CLI::App& command);
    /// --with.
    void addImagesTo(CLI::App& command);
    /// Both print the warnings.
    Study open() const;
    LoadedStudy openCase(Companions companions) const;
};

struct ComputeOptions {
    ComputeSettings settings;
    /// 0 for all cores.
    int threads = 0;

    /// --device, --gpu, --vram-budget, --ram-budget and --threads.
    void addTo(CLI::App& command);
    void addThreadsTo(CLI::App& command);
    void withinThreads(const std::function<void()>& work) const;
    /// Calls `work` with a Compute of these settings, within the limit on threads.
    void run(const std::function<void(Compute&)>& work) const;
};

}  // namespace limn::cli
