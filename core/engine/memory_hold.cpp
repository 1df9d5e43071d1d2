#include "core/engine/memory_hold.h"

#include <algorithm>
#include <format>

namespace limn {

NoRoomError::NoRoomError(std::int64_t needed, std::int64_t most)
    : Error(needed <= most
                ? std::format("This needs {}, and other work is using the RAM budget", formatBytes(needed))
                : std::format("This needs {}, and the RAM budget has {} for images and labels",
                              formatBytes(needed), formatBytes(most)),
            needed <= most ? "Try again later, or give Limn a larger budget"
                           : "Crop the image, or give Limn a larger budget"),
      mayPass_(needed <= most) {}

void MemoryHold::requirePossible(const Compute& compute, std::int64_t bytes) {
    if (const std::int64_t most = compute.mostToLend(); bytes > most) throw NoRoomError(bytes, most);
}

void MemoryHold::resize(std::int64_t bytes) {
    constexpr std::int64_t kStep = kMiB;
    for (; !loans_.empty() && held_ - *loans_.back() >= bytes; loans_.pop_back()) held_ -= *loans_.back();
    if (bytes <= held_) return;
    const std::int64_t more = std::max(bytes - held_, kStep);
    Compute::Loan loan = compute_->lendHostBytes(more);
    if (!loan) throw NoRoomError(bytes, compute_->mostToLend());
    loans_.push_back(std::move(loan));
    held_ += more;
}

}  // namespace limn
