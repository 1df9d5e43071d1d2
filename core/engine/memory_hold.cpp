#include "core/engine/memory_hold.h"

#include <algorithm>
#include <format>

namespace limn {
namespace {

constexpr std::int64_t kStep = kMiB;

/// In MiB. Three quarters of a budget can be lent, and each of a few holds may round up by a step.
std::int64_t budgetThatLends(std::int64_t bytes) {
    return (bytes + 4 * kStep) / 3 * 4 / kMiB;
}

}  // namespace

NoRoomError::NoRoomError(std::int64_t needed, std::int64_t most)
    : Error(needed <= most
                ? std::format("The {} that the RAM budget has for images and labels are in use",
                              formatBytes(most))
                : std::format("This needs at least {}, and the RAM budget has {} for images and labels",
                              formatBytes(needed), formatBytes(most)),
            needed <= most
                ? "Connect again to let go of your last image, wait for other users if there are "
                  "any, or raise --ram-budget"
                : std::format("Crop the image or mark less, or start Limn with --ram-budget {}M or more",
                              budgetThatLends(needed))),
      mayPass_(needed <= most) {}

void MemoryHold::requirePossible(std::int64_t bytes) const {
    if (const std::int64_t most = compute_->mostToLend(); bytes > most) throw NoRoomError(bytes, most);
}

void MemoryHold::resize(std::int64_t bytes) {
    for (; !loans_.empty() && held_ - *loans_.back() >= bytes; loans_.pop_back()) held_ -= *loans_.back();
    if (bytes <= held_) return;
    const std::int64_t more = std::max(bytes - held_, kStep);
    Compute::Loan loan = compute_->lendHostBytes(more);
    if (!loan) throw NoRoomError(bytes, compute_->mostToLend());
    loans_.push_back(std::move(loan));
    held_ += more;
}

}  // namespace limn
