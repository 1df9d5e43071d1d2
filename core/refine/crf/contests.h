#pragma once

#include "core/refine/crf/crf_solver.h"
#include "core/refine/crf/evidence.h"
#include "core/volume/class_scores.h"

namespace limn {

/// The present labels against the network's evidence, with scribbled voxels fixed.
class EvidenceContest : public Contest {
public:
    EvidenceContest(const LabelVolume& labels, const LabelVolume& scribbles,
                    std::vector<const Evidence*> evidence, const RefineSettings& settings);

    std::int64_t scratchBytes() const override;
    std::vector<float> edgeScales() const override;
    void hold(Device& device, const Tile& tile) const override;

private:
    void challenge(Device& device, const Tile& tile, const Evidence& evidence, const Patch& patch) const;

    const LabelVolume& labels_;
    const LabelVolume& scribbles_;
    std::vector<const Evidence*> evidence_;
    const RefineSettings& settings_;
};

/// A model's two best classes at each voxel.
class ScoresContest : public Contest {
public:
    ScoresContest(const StudyLevels& study, const ClassScores& scores, const RefineSettings& settings);

    std::int64_t scratchBytes() const override { return 0; }
    std::vector<float> edgeScales() const override { return edgeScales_; }
    void hold(Device& device, const Tile& tile) const override;

private:
    const ClassScores& scores_;
    std::vector<float> edgeScales_;
};

}  // namespace limn
