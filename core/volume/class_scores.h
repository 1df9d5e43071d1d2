#pragma once

#include <span>
#include <vector>

#include "core/volume/index.h"
#include "core/volume/label.h"

namespace limn {

/// A model's class probabilities or logits on a study's grid; class 0 is the background, and class n is
/// label n. Only each voxel's two best classes are kept, in 3 bytes each, so a reader can stream any
/// number of classes through it, in any order. Scores that all lie in [0, 1] count as probabilities.
class ClassScores {
public:
    static constexpr int kMaxClasses = 128;
    static constexpr int kKept = 2;

    struct Candidate {
        Label label = kNoLabel;
        float logit = 0;
    };

    /// Throws InputError unless there are 2 to kMaxClasses classes.
    ClassScores(Size3 size, int classes);

    /// Takes one class's scores for the voxels from `firstVoxel` on, in memory order. Each class of each
    /// voxel comes once. NaN counts as the lowest score. Throws std::out_of_range.
    void add(int classNumber, std::int64_t firstVoxel, std::span<const float> scores);

    const Size3& size() const { return size_; }
    int classes() const { return classes_; }
    bool areProbabilities() const { return areProbabilities_; }

    /// A voxel's best class (rank 0) or second best (rank 1).
    Candidate candidate(std::int64_t voxel, int rank) const;

private:
    Size3 size_;
    int classes_;
    bool areProbabilities_ = true;
    std::vector<std::uint8_t> labels_;
    std::vector<std::uint16_t> halfScores_;
};

}  // namespace limn
