#pragma once

#include "core/refine/search/answer.h"

namespace limn {

/// Moves an estimate towards a newer one that has seen some corrections. Each has its full effect close by
/// and in its own direction: a label's stroke adds, and a background stroke takes away. Elsewhere its effect
/// grows with its length, so that a small correction cannot undo a good result.
Estimate movedTowards(const Estimate& before, const Estimate& newer,
                      std::span<const Scribble* const> corrections, const Framing& framing);

/// Applies an object's corrections in turn, from its first answer on. Strokes have no order, so the one that
/// the answer contradicts most comes next. People mend the largest error first, so a new stroke mostly adds a
/// last step, and leaves the earlier ones as they were. Returns each step's answer; the first is the one
/// given.
Answers corrected(Framing& framing, std::shared_ptr<const Answer> first, const Answers& known);

/// The most answers that corrected() returns for so many strokes.
std::int64_t mostAnswersFor(std::int64_t strokes);

}  // namespace limn
