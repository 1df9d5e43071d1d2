#include "core/compute/workspace.h"

#include <algorithm>
#include <format>

#include "core/base/byte_size.h"

namespace limn {

BudgetError::BudgetError(std::int64_t needBytes, std::int64_t budgetBytes)
    : Error(std::format("This work needs {} of memory, and its budget is {}", formatBytes(needBytes),
                        formatBytes(budgetBytes)),
            "Raise the memory budget (--ram-budget) or close other programs"),
      needBytes_(needBytes),
      budgetBytes_(budgetBytes) {}

std::byte* Arena::takeBytes(std::int64_t bytes) {
    if (bytes > INT64_MAX / 2 - used_) throw BudgetError(bytes, memory_.size);
    const std::int64_t offset = used_;
    used_ += divideRoundingUp(bytes, kAlignment) * kAlignment;
    if (memory_.data == nullptr) return nullptr;
    if (used_ > memory_.size) throw std::logic_error("a stage took more memory than it measured");
    return memory_.data + offset;
}

std::int64_t Workspace::budget() const {
    return onHost() ? std::min(deviceBudget_, hostBudget_ - hostUse_) : deviceBudget_ - kept_.size;
}

void Workspace::begin(std::int64_t deviceBudget, std::int64_t hostBudget) {
    deviceBudget_ = deviceBudget;
    hostBudget_ = hostBudget;
    if (keptOwner_.expired() || !hasRoomToKeep(kept_.size)) dropKept();
    peak_ = kept_.size;
    hostPeak_ = 0;
    useHostMemory(0);
}

void Workspace::useHostMemory(std::int64_t bytes) {
    const std::int64_t use = bytes + device_.stagingBytes();
    if (use > hostBudget_) throw BudgetError(use, hostBudget_);
    hostUse_ = use;
    if (block_.size > budget()) trimStages();
    hostPeak_ = std::max(hostPeak_, use + (onHost() ? std::min(peak_, block_.size) : 0));
}

void Workspace::trim() noexcept {
    trimStages();
    dropKept();
}

void Workspace::trimStages() noexcept {
    if (block_.data != nullptr) device_.release(block_);
    block_ = {};
    held_ = kept_.size;
}

void Workspace::dropKept() noexcept {
    if (kept_.data != nullptr) device_.release(kept_);
    kept_ = {};
    keptOwner_.reset();
    held_ = block_.size;
}

// The stages are left enough for a large organ in one tile.
bool Workspace::hasRoomToKeep(std::int64_t bytes) const {
    return !onHost() && bytes + std::max(bytes, 256 * kMiB) <= deviceBudget_;
}

DeviceSpan<const std::byte> Workspace::keep(const std::shared_ptr<const void>& owner,
                                            std::span<const std::byte> bytes) {
    if (keptOwner_.lock() == owner) return kept_;
    dropKept();
    if (!hasRoomToKeep(std::ssize(bytes))) return {};
    if (block_.size + std::ssize(bytes) > deviceBudget_) trimStages();
    peak_ = std::max(peak_, std::ssize(bytes));
    kept_ = device_.allocate(std::ssize(bytes));
    held_ = block_.size + kept_.size;
    device_.upload(kept_, bytes);
    keptOwner_ = owner;
    return kept_;
}

DeviceSpan<std::byte> Workspace::reserve(std::int64_t bytes) {
    if (bytes > budget()) {
        const std::int64_t beside = onHost() ? hostUse_ : kept_.size;
        throw BudgetError(bytes + beside, budget() + beside);
    }
    peak_ = std::max(peak_, bytes + kept_.size);
    if (onHost()) hostPeak_ = std::max(hostPeak_, hostUse_ + bytes);
    if (bytes > block_.size) {
        trimStages();
        block_ = device_.allocate(bytes);
        held_ = bytes + kept_.size;
    }
    return block_.part(0, bytes);
}

}  // namespace limn
