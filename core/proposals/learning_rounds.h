#pragma once

#include "core/base/progress.h"
#include "core/compute/compute.h"
#include "core/platform/child_process.h"
#include "core/platform/file_lock.h"
#include "core/proposals/learning_record.h"

namespace limn {

struct RoundSettings {
    /// limn-cli.
    std::filesystem::path program;
    /// A short round soon takes a new case in. A long one follows unless another case is finished first.
    double shortSeconds = 30, longSeconds = 210;
    /// For learning from a region.
    double regionSeconds = 60;
};

/// Runs `learn` or `survey` of limn-cli on the CPU, with half of the RAM budget, which jobs here do without
/// meanwhile. Throws Cancelled, and std::runtime_error with the message of its failure.
void runLearner(const RoundSettings& settings, Compute& compute, ProgramCall call,
                const std::function<void(const LearnerMessage&)>& onMessage, const std::stop_token& stop);

enum class LearningPhase : std::uint8_t {
    Idle,
    /// Another window is learning from this list.
    Waiting,
    Learning,
    Surveying
};

/// Keeps a list's model and assessments up with its finished cases, through limn-cli in the background. Its
/// callbacks are made on the thread that runs it.
struct LearningRounds {
    /// Waits until no other window is learning from the list, and keeps others from it.
    static std::unique_ptr<FileLock> lock(const LearningFiles& files, const std::function<void()>& waiting,
                                          const std::stop_token& stop);
    /// Returns once there is nothing left to do. Throws Error and Cancelled.
    void run(const std::stop_token& stop) const;

    LearningFiles files;
    RoundSettings settings;
    Compute* compute = nullptr;
    ProcessPauser* pauser = nullptr;
    /// Whether a case may have been finished since it was last asked.
    std::function<bool()> hasNews;
    std::function<void(LearningPhase, double fraction)> onProgress;
    /// Once it has been made to the file.
    std::function<void(const LearningRecord::Change&)> onChange;
    std::function<void()> onModel;
    std::function<void(const std::string&)> onWarning;
};

}  // namespace limn
