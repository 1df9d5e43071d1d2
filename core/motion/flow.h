#pragma once

#include <optional>
#include <stop_token>

#include "core/motion/smoothing.h"

namespace limn {

/// A grid that motion is sought on. Lengths are in units of its cells' shortest edge.
struct Cells {
    /// So long a distance, in cells along each axis.
    Widths widths(double length) const;

    Size3 size;
    Widths edge{1, 1, 1};
    /// If given, each slice across this axis is an image by itself.
    std::optional<int> sliced;
};

/// For each cell of one picture, how many cells along each axis its content lies away in another.
using Flow = std::array<Field, 3>;

enum class Detail : bool { Rough, Full };

/// The smooth flow from `target` into `source`. Their values should have a spread of about 1. Throws
/// Cancelled.
Flow findFlow(const Field& source, const Field& target, const Cells& cells, Detail detail,
              const std::stop_token& stop);

/// What the flow finds in `source` for each cell.
Field pulled(const Field& source, const Flow& flow);

}  // namespace limn
