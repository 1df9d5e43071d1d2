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
    return onHost() ? std::min(deviceBudget_, hostBudget_ - hostUse_) : deviceBudget_;
}

void Workspace::begin(std::int64_t deviceBudget, std::int64_t hostBudget) {
    deviceBudget_ = deviceBudget;
    hostBudget_ = hostBudget;
    peak_ = hostPeak_ = 0;
    useHostMemory(0);
}

void Workspace::useHostMemory(std::int64_t bytes) {
    const std::int64_t use = bytes + device_.stagingBytes();
    if (use > hostBudget_) throw BudgetError(use, hostBudget_);
    hostUse_ = use;
    if (block_.size > budget()) trim();
    hostPeak_ = std::max(hostPeak_, use + (onHost() ? std::min(peak_, block_.size) : 0));
}

void Workspace::trim() noexcept {
    if (block_.data != nullptr) device_.release(block_);
    block_ = {};
    held_ = 0;
}

DeviceSpan<std::byte> Workspace::reserve(std::int64_t bytes) {
    if (bytes > budget()) {
        const std::int64_t beside = onHost() ? hostUse_ : 0;
        throw BudgetError(bytes + beside, budget() + beside);
    }
    peak_ = std::max(peak_, bytes);
    if (onHost()) hostPeak_ = std::max(hostPeak_, hostUse_ + bytes);
    if (bytes > block_.size) {
        trim();
        block_ = device_.allocate(bytes);
        held_ = bytes;
    }
    return block_.part(0, bytes);
}

}  // namespace limn
