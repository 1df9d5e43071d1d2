#include "core/compute/compute.h"

#include <condition_variable>
#include <thread>

#include "core/compute/cpu_device.h"
#include "core/compute/gpu_lease.h"
#include "core/platform/host_memory.h"
#include "core/volume/chunk_cache.h"

namespace limn {
namespace {

using Clock = std::chrono::steady_clock;

/// How often a job starts again with half as much, when memory that seemed free is not.
constexpr int kMostAttempts = 6;

/// Throws BudgetError once the job cannot do with less, and OutOfDeviceMemory if memory keeps vanishing.
/// Returns whether the first attempt did it.
bool runShrinking(const Compute::Job& job, Workspace& workspace, std::int64_t budget,
                  std::int64_t hostBudget) {
    for (int attempt = 1;; ++attempt) {
        try {
            workspace.begin(budget, hostBudget);
            job(workspace);
            workspace.device().finish();
            return attempt == 1;
        } catch (const OutOfDeviceMemory&) {
            workspace.trim();
            if (attempt == kMostAttempts) throw;
            budget = std::min(budget, std::max(workspace.peak(), std::int64_t{1})) / 2;
        }
    }
}

}  // namespace

class Compute::State {
public:
    State(std::shared_ptr<GpuDriver> driver, const ComputeSettings& settings)
        : settings_(settings),
          gpu_(std::move(driver)),
          janitor_([this](const std::stop_token& stop) { tidy(stop); }) {}

    ComputeSettings settings() const {
        const std::scoped_lock lock(settingsMutex_);
        return settings_;
    }

    void setSettings(const ComputeSettings& settings) {
        const std::scoped_lock lock(settingsMutex_);
        settings_ = settings;
    }

    std::optional<GpuStatus> gpuStatus() const { return gpu_.status(settings()); }

    Loan lend(double share) {
        const auto loan = std::make_shared<const std::int64_t>(MemoryLimit::share(share).of(unlentBytes()));
        const std::scoped_lock lock(settingsMutex_);
        loans_.push_back(loan);
        return loan;
    }

    Loan lendBytes(std::int64_t bytes) {
        const std::int64_t most = mostToLend();
        const std::scoped_lock lock(settingsMutex_);
        if (bytes > most - takenBytes()) return nullptr;
        const auto loan = std::make_shared<const std::int64_t>(bytes);
        loans_.push_back(loan);
        return loan;
    }

    std::int64_t mostToLend() const { return settings().ramBudget.of(hostMemory().usable) / 4 * 3; }

    std::int64_t lentBytes() {
        const std::scoped_lock lock(settingsMutex_);
        return takenBytes();
    }

    RunReport run(const Job& job) {
        const std::scoped_lock lock(jobMutex_);
        const Clock::time_point start = Clock::now();
        const ComputeSettings chosen = settings();
        const std::int64_t hostBudget =
            hostMemory().budget(MemoryLimit::bytes(unlentBytes()), cpuWorkspace_.held());
        pooled_ = true;
        ++jobs_;
        jobStarted_.notify_one();

        RunReport report;
        if (chosen.device == DevicePreference::Cpu || !runOnGpu(job, chosen, hostBudget, report)) {
            gpu_.trim();
            if (chosen.device == DevicePreference::Cpu) gpu_.release();
            try {
                runShrinking(job, cpuWorkspace_, hostBudget, hostBudget);
            } catch (const OutOfDeviceMemory&) {
                throw BudgetError(cpuWorkspace_.hostPeak(), 0);
            }
            report.peakHostBytes = cpuWorkspace_.hostPeak();
        }
        report.milliseconds = std::chrono::duration<double, std::milli>(Clock::now() - start).count();
        return report;
    }

private:
    /// A budget that has been lowered since a loan still leaves a quarter.
    std::int64_t unlentBytes() {
        const std::scoped_lock lock(settingsMutex_);
        const std::int64_t budget = settings_.ramBudget.of(hostMemory().usable);
        return std::max(budget - takenBytes(), budget / 4);
    }

    /// By loans and by the cache of stacks. Needs settingsMutex_.
    std::int64_t takenBytes() {
        std::int64_t taken = ChunkCache::shared().reservedBytes();
        std::erase_if(loans_, [&](const auto& held) {
            const Loan loan = held.lock();
            taken += loan ? *loan : 0;
            return !loan;
        });
        return taken;
    }

    bool runOnGpu(const Job& job, const ComputeSettings& chosen, std::int64_t hostBudget, RunReport& report) {
        const GpuLease::Offer offer = gpu_.offer(chosen);
        report.reason = offer.reason;
        if (offer.workspace == nullptr) return false;
        cpuWorkspace_.trim();
        try {
            if (!runShrinking(job, *offer.workspace, offer.budget, hostBudget)) report.reason = kMemoryTaken;
            report.device = DeviceKind::Cuda;
            report.peakDeviceBytes = offer.workspace->peak();
            report.peakHostBytes = offer.workspace->hostPeak();
            return true;
        } catch (const BudgetError& error) {
            if (error.budgetBytes() == hostBudget) {
                report.reason = "the RAM budget is small";
            } else if (error.budgetBytes() < offer.budget) {
                report.reason = kMemoryTaken;
            }
        } catch (const OutOfDeviceMemory&) {
            report.reason = kMemoryTaken;
        } catch (const DeviceFailure& failure) {
            gpu_.recordFailure(failure, chosen);
            report.reason = failure.what();
        }
        return false;
    }

    /// Hands memory back in two steps, whenever no job comes.
    void tidy(const std::stop_token& stop) {
        std::unique_lock lock(jobMutex_);
        const auto staysIdle = [&](std::chrono::milliseconds time) {
            return !jobStarted_.wait_for(lock, stop, time, [&, seen = jobs_] { return jobs_ != seen; });
        };
        while (jobStarted_.wait(lock, stop, [&] { return pooled_; }) && !stop.stop_requested()) {
            if (!staysIdle(settings().idleTime)) continue;
            gpu_.trimStages();
            cpuWorkspace_.trim();
            if (!staysIdle(settings().releaseTime)) continue;
            gpu_.release();
            pooled_ = false;
        }
    }

    static constexpr const char* kMemoryTaken = "another program took GPU memory";

    mutable std::mutex settingsMutex_;
    ComputeSettings settings_;
    std::vector<Loan::weak_type> loans_;

    std::mutex jobMutex_;
    std::condition_variable_any jobStarted_;
    bool pooled_ = false;
    std::uint64_t jobs_ = 0;
    GpuLease gpu_;
    CpuDevice cpu_;
    Workspace cpuWorkspace_{cpu_};
    std::jthread janitor_;
};

Compute::Compute(std::shared_ptr<GpuDriver> driver, const ComputeSettings& settings)
    : state_(std::make_unique<State>(std::move(driver), settings)) {}

Compute::~Compute() = default;

ComputeSettings Compute::settings() const {
    return state_->settings();
}

void Compute::setSettings(const ComputeSettings& settings) {
    state_->setSettings(settings);
}

RunReport Compute::run(const Job& job) {
    return state_->run(job);
}

Compute::Loan Compute::lendHostMemory(double share) {
    return state_->lend(share);
}

Compute::Loan Compute::lendHostBytes(std::int64_t bytes) {
    return state_->lendBytes(bytes);
}

std::int64_t Compute::mostToLend() const {
    return state_->mostToLend();
}

std::int64_t Compute::lentBytes() const {
    return state_->lentBytes();
}

std::optional<GpuStatus> Compute::gpuStatus() const {
    return state_->gpuStatus();
}

}  // namespace limn
