#pragma once

#include <variant>

#include "core/edit/ink.h"

namespace limn {

/// One thing that a user tells Limn about a structure. Each kind becomes ordinary strokes.
struct Prompt {
    /// A click in a view with this normal.
    struct Point {
        WorldPoint at;
        WorldVector normal;
    };
    /// A line round the structure, in such a view.
    struct Loop {
        std::vector<WorldPoint> outline;
        WorldVector normal;
    };
    /// Voxels that the pen has covered.
    struct Line {
        Mask voxels;
    };
    /// Voxels that enclose the structure: a box, or a lasso on one of the image's own slices.
    struct Area {
        Mask voxels;
    };

    using Shape = std::variant<Point, Loop, Line, Area>;

    Shape shape;
    /// A label's stroke or a background stroke. The latter covers all that a loop or an area encloses.
    Ink ink;
};

}  // namespace limn
