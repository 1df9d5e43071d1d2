#pragma once

#include <chrono>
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

    /// Opens and tests a card at first use.
    Offer offer(const ComputeSettings& settings);
    /// Gives the card up: for good, or until it is worth trying again.
    void recordFailure(const DeviceFailure& failure, const ComputeSettings& settings);
    /// Hands pooled memory back.
    void trim();

    std::optional<GpuStatus> status(const ComputeSettings& settings) const;

private:
    struct OpenCard {
        int number = 0;
        std::int64_t contextBytes = 0;
        std::unique_ptr<Device> device;
        std::unique_ptr<Workspace> workspace;
    };

    std::optional<GpuInfo> choose(const ComputeSettings& settings, std::optional<int> current) const;
    void open(const GpuInfo& card);
    void replace(std::unique_ptr<OpenCard> card);

    const std::shared_ptr<GpuDriver> driver_;
    mutable std::mutex cardMutex_;  // held to change card_, and by other threads to read it
    std::unique_ptr<OpenCard> card_;
    std::string failure_;
    std::chrono::steady_clock::time_point retryAt_;
};

}  // namespace limn
