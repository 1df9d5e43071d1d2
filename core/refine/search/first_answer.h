#pragma once

#include <memory>

#include "core/refine/search/framing.h"

namespace limn {

/// What an object's first strokes give before any correction. It holds until one of those changes.
struct FirstAnswer {
    /// Finds the structure's size, if no ring gives it, and then its outline.
    static std::shared_ptr<const FirstAnswer> of(Framing& framing);

    bool holdsFor(const Framing& framing) const;

    Look look;
    Extents extents;
    Box examined;
    /// All that it rests on. The seed comes first.
    std::vector<Scribble> strokes;
    std::optional<SizeHint> hint;
};

}  // namespace limn
