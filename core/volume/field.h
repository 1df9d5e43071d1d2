#pragma once

#include <array>
#include <functional>
#include <map>
#include <span>
#include <stop_token>
#include <vector>

#include "core/volume/index.h"
#include "core/volume/label.h"

namespace limn {

/// Numbers on a box of a grid.
struct Field {
    Field() = default;
    /// All zero.
    explicit Field(const Box& where) : box(where), values(where.count()) {}
    Field(const Box& where, std::vector<float> given) : box(where), values(std::move(given)) {}

    float& operator[](const Index3& at) { return values[box.offsetOf(at)]; }
    float operator[](const Index3& at) const { return values[box.offsetOf(at)]; }
    /// On another box, with zeros where this has no value.
    Field within(const Box& other) const;
    /// The box round the values above `least`.
    Box boxAbove(float least) const;
    double sum() const;
    std::int64_t bytes() const { return std::ssize(values) * std::int64_t{sizeof(float)}; }

    Box box;
    std::vector<float> values;
};

/// Each label's share of each cell, or its probability there. It is 0 outside the label's field.
using Shares = std::map<Label, Field>;

/// Fills `out` with the values of a box.
using BoxReader = std::function<void(const Box& box, std::span<float> out)>;

/// Carries values between two grids that cover the same space. It averages where the second is coarser, and
/// interpolates where it is finer.
class Regridding {
public:
    Regridding(const Size3& from, const Size3& to);

    /// The part of the second grid that a part of the first affects.
    Box reachOf(const Box& part) const;
    /// The values on a part of the second grid. Throws Cancelled.
    Field apply(const BoxReader& read, const Box& part, const std::stop_token& stop = {}) const;

private:
    struct Taps {
        std::int64_t first = 0;
        std::vector<float> weights;

        std::int64_t end() const { return first + std::ssize(weights); }
    };

    std::vector<float> planeOf(const BoxReader& read, const Box& slice, const Box& part) const;

    std::array<std::vector<Taps>, 3> taps_;
};

}  // namespace limn
