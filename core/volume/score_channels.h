#pragma once

#include <functional>

#include "core/base/error.h"
#include "core/volume/class_scores.h"

namespace limn {

/// Scale factors leave probabilities this far outside [0, 1].
inline constexpr float kOvershoot = 1e-4F;

/// A model's output, from a file or an array.
struct ScoreChannels {
    /// May change the scores that it is given.
    using Sink = std::function<void(int channel, std::int64_t firstVoxel, std::span<float> scores)>;

    Size3 size;
    int count = 1;
    /// Hands over each score once. It may be called twice.
    std::function<void(const Sink&)> read;
    /// Whether NaN stands for a voxel that the model did not see.
    bool partial = false;
    /// For messages; empty if there is none.
    std::filesystem::path file;
};

/// The first of several channels is the background if it looks so; otherwise channel n is label n, with a
/// warning. A lone channel is the probability of label 1. Throws InputError, and whatever `read` throws.
ClassScores scoresOf(const ScoreChannels& channels, Warnings& warnings);

}  // namespace limn
