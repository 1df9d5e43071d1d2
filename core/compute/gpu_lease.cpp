#include "core/compute/gpu_lease.h"

#include <algorithm>
#include <format>

#include "core/compute/self_test.h"

namespace limn {
namespace {

using Clock = std::chrono::steady_clock;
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
    if (const auto failure = failureOf(kDriver)) return {.reason = *failure};
    std::vector<GpuInfo> cards;
    try {
        cards = candidates(settings);
    } catch (const DeviceFailure& failure) {
        record(kDriver, failure, settings);
        return {.reason = failure.what()};
    }
    std::optional<Offer> refusal;
    for (const GpuInfo& card : cards) {
        Offer offer = offerOn(card, settings);
        if (offer.workspace != nullptr) return offer;
        if (!refusal) refusal = std::move(offer);
    }
    return refusal.value_or(Offer{.reason = settings.gpu ? std::format("there is no GPU {}", *settings.gpu)
                                                         : "no GPU was found"});
}

GpuLease::Offer GpuLease::offerOn(GpuInfo card, const ComputeSettings& settings) {
    if (const auto failure = failureOf(card.number)) return {.reason = *failure};
    try {
        if (!card_ || card_->number != card.number) {
            if (card.freeBytes < kSmallestContext + headroomOn(card)) return {.reason = kLowMemory};
            open(card);
            card = measured(card);
        }
        const std::int64_t allowed = settings.vramBudget.of(card.totalBytes);
        const std::int64_t available = card.freeBytes + card_->workspace->held() - headroomOn(card);
        return {card_->workspace.get(), std::clamp<std::int64_t>(available, 0, allowed),
                available < allowed ? kLowMemory : "the GPU memory budget is small"};
    } catch (const OutOfDeviceMemory&) {
        record(card.number, {kLowMemory, Outlook::MayRecover}, settings);
        return {.reason = kLowMemory};
    } catch (const DeviceFailure& failure) {
        record(card.number, failure, settings);
        return {.reason = failure.what()};
    }
}

void GpuLease::recordFailure(const DeviceFailure& failure, const ComputeSettings& settings) {
    if (card_) record(card_->number, failure, settings);
}

void GpuLease::record(int number, const DeviceFailure& failure, const ComputeSettings& settings) {
    release();
    const std::scoped_lock lock(mutex_);
    failures_[number] = {failure.what(), failure.outlook() == Outlook::Permanent
                                             ? Clock::time_point::max()
                                             : Clock::now() + settings.retryTime};
}

std::optional<std::string> GpuLease::failureOf(int number) const {
    const std::scoped_lock lock(mutex_);
    const auto found = failures_.find(number);
    if (found == failures_.end() || Clock::now() >= found->second.retryAt) return std::nullopt;
    return found->second.reason;
}

void GpuLease::trimStages() {
    if (card_) card_->workspace->trimStages();
}

void GpuLease::trim() {
    if (card_) card_->workspace->trim();
}

std::optional<GpuStatus> GpuLease::status(const ComputeSettings& settings) const {
    if (!driver_) return std::nullopt;
    GpuStatus status;
    try {
        const std::vector<GpuInfo> cards = candidates(settings);
        if (cards.empty()) return std::nullopt;
        status.card = cards.front();
    } catch (const DeviceFailure&) {
        return std::nullopt;
    }
    if (const std::scoped_lock lock(mutex_); card_ && card_->number == status.card.number) {
        status.ourBytes = card_->workspace->held();
        status.contextBytes = card_->contextBytes;
    }
    status.driverVersion = driver_->version();
    status.budgetBytes = settings.vramBudget.of(status.card.totalBytes);
    const std::int64_t used = status.card.totalBytes - status.card.freeBytes;
    status.otherProgramsBytes = std::max<std::int64_t>(used - status.ourBytes - status.contextBytes, 0);
    return status;
}

// A card that has our context stays the choice: a second context would cost more than it frees.
std::vector<GpuInfo> GpuLease::candidates(const ComputeSettings& settings) const {
    std::vector<GpuInfo> cards = driver_->cards();
    std::erase_if(cards,
                  [&](const GpuInfo& card) { return card.number != settings.gpu.value_or(card.number); });
    const std::scoped_lock lock(mutex_);
    std::ranges::stable_sort(cards, std::greater(), [&, now = Clock::now()](const GpuInfo& card) {
        const auto failure = failures_.find(card.number);
        return std::tuple(card_ && card_->number == card.number,
                          failure == failures_.end() || now >= failure->second.retryAt, card.freeBytes);
    });
    return cards;
}

GpuInfo GpuLease::measured(const GpuInfo& card) const {
    const std::vector<GpuInfo> cards = driver_->cards();
    const auto found = std::ranges::find(cards, card.number, &GpuInfo::number);
    return found == cards.end() ? card : *found;
}

void GpuLease::open(const GpuInfo& card) {
    release();
    auto opened = std::make_unique<OpenCard>();
    opened->number = card.number;
    opened->device = driver_->open(card.number);
    if (!givesKnownAnswer(*opened->device)) {
        throw DeviceFailure("the GPU gave a wrong answer to a test, which a newer driver may mend",
                            Outlook::Permanent);
    }
    opened->workspace = std::make_unique<Workspace>(*opened->device);
    opened->contextBytes = std::max<std::int64_t>(card.freeBytes - measured(card).freeBytes, 0);
    replace(std::move(opened));
}

void GpuLease::replace(std::unique_ptr<OpenCard> card) {
    const std::scoped_lock lock(mutex_);
    card_.swap(card);
}

}  // namespace limn
