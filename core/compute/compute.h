#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "core/base/byte_size.h"
#include "core/compute/gpu_driver.h"
#include "core/compute/workspace.h"

namespace limn {

enum class DevicePreference : std::uint8_t { Auto, Cpu, Cuda };

struct ComputeSettings {
    DevicePreference device = DevicePreference::Auto;
    /// The card's number. Without one, the freest is used.
    std::optional<int> gpu;
    MemoryLimit vramBudget = MemoryLimit::share(0.5);
    /// Working memory beyond the loaded volumes. A share is of the machine's RAM, or of its cgroup limit.
    /// A job gets less if its cgroup has less to spare, and while a stack's cache has a part of it.
    MemoryLimit ramBudget = MemoryLimit::share(0.25);

    /// After this long without a job, pooled memory goes back to other programs.
    std::chrono::milliseconds idleTime{3000};
    /// How long to leave the GPU alone after a failure that may pass.
    std::chrono::milliseconds retryTime{10000};
    /// Once this long has passed beyond the idle time, Limn also gives up the GPU's copy of the study and the
    /// CUDA context, which take longer to get back.
    std::chrono::milliseconds releaseTime{30000};

    bool operator==(const ComputeSettings&) const = default;
};

/// Where a job ran, and what it took.
struct RunReport {
    DeviceKind device = DeviceKind::Cpu;
    /// As a phrase for the user: on the CPU, why the GPU was not used (empty if the CPU was asked for);
    /// on the GPU, what set the job's budget, which matters only if the job had to be split.
    std::string reason;
    double milliseconds = 0;
    std::int64_t peakDeviceBytes = 0;
    std::int64_t peakHostBytes = 0;
};

/// What the memory gauge shows.
struct GpuStatus {
    GpuInfo card;
    std::string driverVersion;
    std::int64_t budgetBytes = 0;
    std::int64_t ourBytes = 0;
    /// Our CUDA context, which lies outside the budget. Zero while Limn has none.
    std::int64_t contextBytes = 0;
    std::int64_t otherProgramsBytes = 0;
};

/// Chooses the device for each job, sets its budget, and steps down until the job is done.
/// Refinement and crop previews share one of these. Any thread may call it; jobs run one at a time.
class Compute {
public:
    /// Must start afresh each time that it is called, and size its stages to workspace.budget().
    using Job = std::function<void(Workspace&)>;

    /// With no driver, all work runs on the CPU. Touches no GPU until the first job.
    explicit Compute(std::shared_ptr<GpuDriver> driver = nullptr, const ComputeSettings& settings = {});
    ~Compute();

    ComputeSettings settings() const;
    /// Takes effect with the next job. Does not wait for a running one.
    void setSettings(const ComputeSettings& settings);

    /// Runs the job on the GPU; again with less if memory vanishes; on the CPU if it does not fit there or
    /// the GPU fails. Throws BudgetError if it fits nowhere, and whatever else the job throws.
    RunReport run(const Job& job);

    /// The bytes that are lent, for as long as it is kept.
    using Loan = std::shared_ptr<const std::int64_t>;
    /// Sets aside a share of what is left of the RAM budget, for another process. Jobs that start meanwhile
    /// get that much less. Does not wait for a running job.
    [[nodiscard]] Loan lendHostMemory(double share);
    /// The same for so many bytes. Null if all loans together would then pass mostToLend().
    [[nodiscard]] Loan lendHostBytes(std::int64_t bytes);
    /// Three quarters of the RAM budget: jobs keep the rest.
    std::int64_t mostToLend() const;
    std::int64_t lentBytes() const;

    /// Nothing if there is no usable GPU. Creates no context, and does not wait for a running job.
    std::optional<GpuStatus> gpuStatus() const;

private:
    class State;
    std::unique_ptr<State> state_;
};

}  // namespace limn
