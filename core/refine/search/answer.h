#pragma once

#include <memory>

#include "core/refine/search/framing.h"

namespace limn {

/// What an object's first strokes give, or those and some corrections. It holds until one of them changes.
struct Answer {
    /// Before any correction. Finds the structure's size, if no ring gives it, and then its outline.
    static std::shared_ptr<const Answer> first(Framing& framing, const Answers& known);
    /// A proposal's estimate, in the place of a first answer.
    static std::shared_ptr<const Answer> given(const Estimate& estimate, Framing& framing,
                                               const Answers& known);
    /// What find() makes of an earlier answer, given the corrections that have been applied since.
    static std::shared_ptr<const Answer> after(const std::shared_ptr<const Answer>& earlier, Framing& framing,
                                               const Answers& known, const std::function<Estimate()>& find);

    Estimate estimate;
    Extents extents;
    Box examined;
    /// All that it rests on. The anchor comes first.
    std::vector<Scribble> strokes;
    std::optional<SizeHint> hint;
    /// Null for a first answer.
    std::shared_ptr<const Answer> earlier;
};

}  // namespace limn
