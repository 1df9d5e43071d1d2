#pragma once

#include <vector>

#include "core/base/error.h"
#include "core/compute/compute.h"

namespace limn {

/// The RAM budget cannot hold something, now or ever.
class NoRoomError : public Error {
public:
    NoRoomError(std::int64_t needed, std::int64_t most);

    /// Whether it would fit if others held less.
    bool mayPass() const { return mayPass_; }

private:
    bool mayPass_;
};

/// A part of the RAM budget, for something that is kept between jobs. Jobs get that much less while it lasts.
class MemoryHold {
public:
    /// Throws NoRoomError.
    explicit MemoryHold(Compute& compute, std::int64_t bytes = 0) : compute_(&compute) { resize(bytes); }

    std::int64_t bytes() const { return held_; }
    /// Holds at least so much. It shrinks by the steps that it grew by. Throws NoRoomError, and then holds
    /// what it did.
    void resize(std::int64_t bytes);
    /// Throws NoRoomError if the budget could never hold so much. Holds nothing.
    void requirePossible(std::int64_t bytes) const;

private:
    Compute* compute_;
    std::vector<Compute::Loan> loans_;
    std::int64_t held_ = 0;
};

}  // namespace limn
