#include "core/compute/gpu_lease.h"

#include <algorithm>
#include <format>

#include "core/compute/self_test.h"

namespace limn {
namespace {

using Outlook = DeviceFailure::Outlook;

/// The least that a context takes. With less free, asking for one could only starve another program.
constexpr std::int64_t kSmallestContext = 128 * kMiB;
constexpr const char* kLowMemory = "GPU memory is low";

/// What is left free for the display and for other programs.
std::int64_t headroomOn(const GpuInfo& card) {
    return std::clamp(card.totalBytes / 32, 128 * kMiB, 256 * kMiB);
}

}  // namespace

GpuLease::Offer GpuLease::offer(const ComputeSettings& settings) {
    if (!driver_) return {.reason = "this build has no GPU support"};
    if (std::chrono::steady_clock::now() < retryAt_) return {.reason = failure_};
    try {
        const std::optional<GpuInfo> chosen =
            choose(settings, card_ ? std::optional(card_->number) : std::nullopt);
        if (!chosen)
            return {.reason =
                        settings.gpu ? std::format("there is no GPU {}", *settings.gpu) : "no GPU was found"};
        GpuInfo card = *chosen;
        if (!card_ || card_->number != card.number) {
            if (card.freeBytes < kSmallestContext + headroomOn(card)) return {.reason = kLowMemory};
            open(card);
            card = choose({}, card.number).value_or(card);
        }
        const std::int64_t allowed = settings.vramBudget.of(card.totalBytes);
        const std::int64_t available = card.freeBytes + card_->workspace->held() - headroomOn(card);
        return {card_->workspace.get(), std::clamp<std::int64_t>(available, 0, allowed),
                available < allowed ? kLowMemory : "the GPU memory budget is small"};
    } catch (const OutOfDeviceMemory&) {
        recordFailure({kLowMemory, Outlook::MayRecover}, settings);
    } catch (const DeviceFailure& failure) {
        recordFailure(failure, settings);
    }
    return {.reason = failure_};
}

void GpuLease::recordFailure(const DeviceFailure& failure, const ComputeSettings& settings) {
    replace(nullptr);
    failure_ = failure.what();
    retryAt_ = failure.outlook() == Outlook::Permanent
                   ? std::chrono::steady_clock::time_point::max()
                   : std::chrono::steady_clock::now() + settings.retryTime;
}

void GpuLease::trim() {
    if (card_) card_->workspace->trim();
}

std::optional<GpuStatus> GpuLease::status(const ComputeSettings& settings) const {
    if (!driver_) return std::nullopt;
    GpuStatus status;
    std::optional<int> current;
    if (const std::scoped_lock lock(cardMutex_); card_) {
        current = card_->number;
        status.ourBytes = card_->workspace->held();
        status.contextBytes = card_->contextBytes;
    }
    try {
        const std::optional<GpuInfo> chosen = choose(settings, current);
        if (!chosen) return std::nullopt;
        status.card = *chosen;
    } catch (const DeviceFailure&) {
        return std::nullopt;
    }
    status.driverVersion = driver_->version();
    status.budgetBytes = settings.vramBudget.of(status.card.totalBytes);
    const std::int64_t used = status.card.totalBytes - status.card.freeBytes;
    status.otherProgramsBytes = std::max<std::int64_t>(used - status.ourBytes - status.contextBytes, 0);
    return status;
}

// A card that has our context stays the choice: a second context would cost more than it frees.
std::optional<GpuInfo> GpuLease::choose(const ComputeSettings& settings, std::optional<int> current) const {
    const std::vector<GpuInfo> cards = driver_->cards();
    const std::optional<int> wanted = settings.gpu ? settings.gpu : current;
    const auto found = wanted ? std::ranges::find(cards, *wanted, &GpuInfo::number)
                              : std::ranges::max_element(cards, {}, &GpuInfo::freeBytes);
    return found == cards.end() ? std::nullopt : std::optional(*found);
}

void GpuLease::open(const GpuInfo& card) {
    replace(nullptr);
    auto opened = std::make_unique<OpenCard>();
    opened->number = card.number;
    opened->device = driver_->open(card.number);
    if (!agreesWithCpu(*opened->device)) {
        throw DeviceFailure("the GPU gave a wrong answer to a test, which a newer driver may mend",
                            Outlook::Permanent);
    }
    opened->workspace = std::make_unique<Workspace>(*opened->device);
    opened->contextBytes =
        std::max<std::int64_t>(card.freeBytes - choose({}, card.number).value_or(card).freeBytes, 0);
    replace(std::move(opened));
}

void GpuLease::replace(std::unique_ptr<OpenCard> card) {
    const std::scoped_lock lock(cardMutex_);
    card_.swap(card);
}

}  // namespace limn
