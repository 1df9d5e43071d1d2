#pragma once

#include <chrono>
#include <map>
#include <mutex>

#include "core/compute/compute.h"

namespace limn {

/// Our hold on a GPU: which card, whether it can be trusted, and how much of it a job may take right now.
/// One thread at a time uses it, except that any thread may ask for its status.
class GpuLease {
public:
    struct Offer {
        Workspace* workspace = nullptr;  ///< Null if the GPU cannot be used.
        std::int64_t budget = 0;
        std::string reason;  ///< Why there is no workspace, or less than the user's budget.
    };

    explicit GpuLease(std::shared_ptr<GpuDriver> driver) : driver_(std::move(driver)) {}

    /// Opens and tests a card if none is open. If one fails, the next freest is tried.
    Offer offer(const ComputeSettings& settings);
    /// Gives the open card up: for good, or until it is worth trying again.
    void recordFailure(const DeviceFailure& failure, const ComputeSettings& settings);
    /// Each hands more back: the stages' memory, the kept study too, and the context too.
    void trimStages();
    void trim();
    void release() { replace(nullptr); }

    std::optional<GpuStatus> status(const ComputeSettings& settings) const;

private:
    struct OpenCard {
        int number = 0;
        std::int64_t contextBytes = 0;
        std::unique_ptr<Device> device;
        std::unique_ptr<Workspace> workspace;
    };

    struct Failure {
        std::string reason;
        std::chrono::steady_clock::time_point retryAt;
    };
    /// Stands for a card's number where it is the driver that failed.
    static constexpr int kDriver = -1;

    Offer offerOn(GpuInfo card, const ComputeSettings& settings);
    /// The cards that may be used, the best first.
    std::vector<GpuInfo> candidates(const ComputeSettings& settings) const;
    GpuInfo measured(const GpuInfo& card) const;
    void record(int number, const DeviceFailure& failure, const ComputeSettings& settings);
    std::optional<std::string> failureOf(int number) const;
    void open(const GpuInfo& card);
    void replace(std::unique_ptr<OpenCard> card);

    const std::shared_ptr<GpuDriver> driver_;
    mutable std::mutex mutex_;  // held to change what follows, and by other threads to read it
    std::unique_ptr<OpenCard> card_;
    std::map<int, Failure> failures_;
};

}  // namespace limn
