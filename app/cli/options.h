#pragma once

#include <filesystem>

#include "core/base/error.h"
#include "core/compute/compute.h"
#include "core/io/open_study.h"

namespace CLI {
class App;
}

// What several commands share. Options write into their targets, which must outlive the parsing.

namespace limn::cli {

void printWarnings(const Warnings& warnings);

/// --series and --frame.
void addChoiceOptions(CLI::App& command, StudyChoice& choice);

struct StudyOptions {
    std::filesystem::path path;
    StudyChoice choice;

    /// STUDY, --series and --frame.
    void addTo(CLI::App& command);
    /// Prints the study's warnings.
    Study open() const;
};

struct ComputeOptions {
    ComputeSettings settings;
    /// 0 for all cores.
    int threads = 0;

    /// --device, --gpu, --vram-budget, --ram-budget and --threads.
    void addTo(CLI::App& command);
    /// Calls `work` with a Compute of these settings, within the limit on threads.
    void run(const std::function<void(Compute&)>& work) const;
};

}  // namespace limn::cli
