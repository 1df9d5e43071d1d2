#pragma once

#include "core/refine/crf/crf_solver.h"
#include "core/refine/crf/label_logits.h"
#include "core/volume/class_scores.h"

namespace limn {

/// The present labels against the network's logits, with scribbled voxels fixed.
class NetworkRanking : public LabelRanking {
public:
    NetworkRanking(const Box& box, const LabelVolume& labels, const LabelVolume& scribbles,
                   std::vector<const LabelLogits*> labelLogits, const RefineSettings& settings);

    std::int64_t scratchBytes() const override;
    std::vector<float> edgeScales() const override;
    void rank(Device& device, const Tile& tile) const override;
    void identify(std::int64_t brick, std::span<const LocalLabel> winners,
                  std::span<Label> labels) const override;

private:
    /// The labels that no logits and no stroke are about are all one, which stays as it is.
    LocalLabel localLabelOf(Label id) const;
    /// Sends just the bricks that hold something, a few at a time.
    void stamp(Device& device, const LabelVolume& volume, DeviceSpan<std::byte> scratch,
               StampBricks kernel) const;
    void rankLabel(Device& device, const Tile& tile, const LabelLogits& labelLogits,
                   const Patch& patch) const;

    const LabelVolume& labels_;
    const LabelVolume& scribbles_;
    std::vector<const LabelLogits*> labelLogits_;
    const RefineSettings& settings_;
    /// Each local label's, rising from kNoLabel.
    std::vector<Label> ids_;
};

/// A model's two best classes at each voxel.
class ScoresRanking : public LabelRanking {
public:
    ScoresRanking(const StudyLevels& study, const ClassScores& scores, const RefineSettings& settings);

    std::int64_t scratchBytes() const override { return 0; }
    std::vector<float> edgeScales() const override { return edgeScales_; }
    void rank(Device& device, const Tile& tile) const override;

private:
    const ClassScores& scores_;
    std::vector<float> edgeScales_;
};

}  // namespace limn
