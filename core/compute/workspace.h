#pragma once

#include <atomic>
#include <memory>

#include "core/base/checked.h"
#include "core/compute/device.h"

namespace limn {

/// The work needs more memory than its budget allows. Strokes and labels are untouched.
class BudgetError : public Error {
public:
    BudgetError(std::int64_t needBytes, std::int64_t budgetBytes);

    std::int64_t needBytes() const { return needBytes_; }
    std::int64_t budgetBytes() const { return budgetBytes_; }

private:
    std::int64_t needBytes_;
    std::int64_t budgetBytes_;
};

/// Deals out the buffers of one stage. Without memory it only measures, so the code that lays a stage out
/// also states its need, and the two cannot disagree.
class Arena {
public:
    static constexpr std::int64_t kAlignment = 256;

    Arena() = default;
    explicit Arena(DeviceSpan<std::byte> memory) : memory_(memory) {}

    /// Uninitialised. Throws std::logic_error if the stage takes more than it measured.
    template <typename T>
    DeviceSpan<T> take(std::int64_t count) {
        return {reinterpret_cast<T*>(takeBytes(checkedProduct({count, sizeof(T)}))), count};
    }
    std::int64_t used() const { return used_; }

private:
    std::byte* takeBytes(std::int64_t bytes);

    DeviceSpan<std::byte> memory_;
    std::int64_t used_ = 0;
};

/// The bytes that layout(Arena&) takes.
template <typename Layout>
std::int64_t needOf(const Layout& layout) {
    Arena measure;
    layout(measure);
    return measure.used();
}

/// The budgeted allocator: all of a device's working memory is one block, which stages use in turn and
/// which is kept between jobs until trim(). A second block may hold a study, if the budget has room to spare.
class Workspace {
public:
    explicit Workspace(Device& device) : device_(device) {}
    Workspace(const Workspace&) = delete;
    Workspace& operator=(const Workspace&) = delete;
    ~Workspace() { trim(); }

    Device& device() const { return device_; }
    /// The most that a stage may need.
    std::int64_t budget() const;
    std::int64_t hostBudget() const { return hostBudget_; }
    /// Any thread may ask.
    std::int64_t held() const { return held_; }
    /// The most that the job has used since begin().
    std::int64_t peak() const { return peak_; }
    std::int64_t hostPeak() const { return hostPeak_; }

    /// Starts a job, and gives back what is held beyond its budget.
    /// On the CPU, stages count against both budgets.
    void begin(std::int64_t deviceBudget, std::int64_t hostBudget);
    /// Declares the host memory that the job uses beside its stages, from now on. Ends the running stage.
    /// Throws BudgetError.
    void useHostMemory(std::int64_t bytes);
    /// Hands back everything, or only the stages' block.
    void trim() noexcept;
    void trimStages() noexcept;

    /// The device's copy of some bytes that never change, which stays for later jobs as long as they ask for
    /// the same owner's. Empty if the stages need the room. Ends the running stage.
    DeviceSpan<const std::byte> keep(const std::shared_ptr<const void>& owner,
                                     std::span<const std::byte> bytes);

    /// Starts a stage: returns layout(Arena&) run over real memory. The last stage's buffers end here.
    /// Throws BudgetError, before allocating, if the need is above the budget.
    template <typename Layout>
    auto stage(const Layout& layout) {
        Arena arena(reserve(needOf(layout)));
        return layout(arena);
    }

private:
    bool onHost() const { return device_.kind() == DeviceKind::Cpu; }
    DeviceSpan<std::byte> reserve(std::int64_t bytes);
    bool hasRoomToKeep(std::int64_t bytes) const;
    void dropKept() noexcept;

    Device& device_;
    DeviceSpan<std::byte> block_, kept_;
    std::weak_ptr<const void> keptOwner_;
    std::atomic<std::int64_t> held_ = 0;
    std::int64_t deviceBudget_ = 0;
    std::int64_t hostBudget_ = 0;
    std::int64_t hostUse_ = 0;
    std::int64_t peak_ = 0;
    std::int64_t hostPeak_ = 0;
};

}  // namespace limn
