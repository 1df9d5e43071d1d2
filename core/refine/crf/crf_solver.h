#pragma once

#include <stop_token>

#include "core/compute/workspace.h"
#include "core/kernels/ranking.h"
#include "core/refine/inputs/settings.h"
#include "core/refine/inputs/study_levels.h"
#include "core/volume/label_volume.h"

namespace limn {

/// The CRF's kernels for a study: about one voxel wide along the finest axis, in millimetres along the
/// others.
CrfModel crfModelFor(const Spacing& spacing, const RefineSettings& settings);

/// What the CRF starts from.
class LabelRanking {
public:
    /// The device's buffers for one tile.
    struct Tile {
        BestTwo bestTwo;
        DeviceSpan<const float> intensity;
        /// Free for the ranking to use: one value a voxel, and scratchBytes().
        DeviceSpan<LocalLabel> spare;
        DeviceSpan<std::byte> scratch;
    };

    virtual ~LabelRanking() = default;

    virtual std::int64_t scratchBytes() const = 0;
    /// As in CrfStep, with an entry for every local label that rank() may give a voxel a chance of.
    virtual std::vector<float> edgeScales() const = 0;
    /// Fills the best two. A voxel's must not depend on the tile.
    virtual void rank(Device& device, const Tile& tile) const = 0;
    /// The labels of a brick's winners, of which those outside the box may be any number. Unless this is
    /// overridden, local labels are ids.
    virtual void identify(std::int64_t /*brick*/, std::span<const LocalLabel> winners,
                          std::span<Label> labels) const {
        std::ranges::copy(winners, labels.begin());
    }
};

/// Runs the CRF over a box of a study, whole or in tiles as the budget allows. The tiles' halos are as wide
/// as anything can travel in all the iterations, so the result does not depend on them.
class CrfSolver {
public:
    static constexpr int kIterations = 5;

    CrfSolver(const StudyLevels& study, const RefineSettings& settings, std::stop_token stop);

    /// The margin of fixed voxels that a box needs round those that may change.
    Index3 radius() const { return radius_; }

    /// Writes the box into `labels` and `uncertainty`, and returns the number of tiles. Throws BudgetError.
    std::int64_t solve(Workspace& workspace, const Box& box, const LabelRanking& ranking, LabelVolume& labels,
                       LabelVolume& uncertainty) const;

private:
    const StudyLevels& study_;
    CrfModel model_;
    int iterations_;
    Index3 radius_;
    std::stop_token stop_;
};

}  // namespace limn
