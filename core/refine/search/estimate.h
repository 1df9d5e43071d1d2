#pragma once

#include "core/refine/search/cell_shape.h"

namespace limn {

/// What the network made of one box: the structure that is connected to some strokes.
struct Estimate {
    /// A logit this low can never win, so its cell needs no say.
    static constexpr float kHopeless = -5;

    /// Puts the border where the expected Dice is highest, and drops what is not connected to the strokes.
    /// Chances come from the logits over `temperature`, so a higher one gives a larger structure.
    static Estimate of(const CellGrid& grid, std::vector<float> logits,
                       std::span<const Scribble* const> strokes, float temperature = 1);

    /// The same, but the border stays where the logits change their sign.
    static Estimate asGiven(const CellGrid& grid, std::vector<float> logits,
                            std::span<const Scribble* const> strokes) {
        return of(grid, std::move(logits), strokes, 1e-4F);
    }

    /// The mean of some estimates, on the grid of the last. The more confident count for more.
    static Estimate mixtureOf(std::span<const Estimate> estimates, std::span<const Scribble* const> strokes,
                              float temperature);

    /// The logits on another grid. They are hopeless beyond this one.
    std::vector<float> on(const CellGrid& other) const { return other.sample(grid, logits, kHopeless); }
    /// The Dice of the two structures.
    double agreementWith(const Estimate& other) const;

    CellGrid grid;
    std::vector<float> logits;
    CellShape shape;
    /// The Dice that the network expects of its own answer.
    double confidence = 0;
    /// What was added to each of the network's logits.
    float shift = 0;
};

/// About 2 to the power of -steps. The library's exp() may round differently from one CPU to the next.
float halvedBy(double steps);

/// As the network takes an earlier answer.
std::vector<std::int8_t> beliefFrom(std::span<const float> logits);

}  // namespace limn
