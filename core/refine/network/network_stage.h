#pragma once

#include <stop_token>

#include "core/refine/inputs/study_levels.h"
#include "core/refine/network/loaded_layers.h"

namespace limn {

/// What the network is shown of one box, beside the study. The fields mean what they do in the Features
/// kernel.
struct NetworkInput {
    Box box;
    std::vector<std::int8_t> marks, belief;
    bool beliefIsPrior = false;
};

/// The network, loaded on a device. It is a stage of the workspace, and so lasts until the next one starts.
class NetworkStage {
public:
    /// Throws BudgetError.
    NetworkStage(Workspace& workspace, const StudyLevels& study, const Network& network, int edge,
                 std::stop_token stop);

    int edge() const { return edge_; }

    /// Resamples the scene's box and works out its features. Returns the model that they rest on.
    IntensityModel show(const NetworkInput& scene);
    /// The mean logit of each cell of the scene last shown, over some views that are counted from
    /// `firstView`.
    std::vector<float> logits(int firstView = 0, int views = 1);
    /// The ring member's logits for the scene last shown, which must have these marks and no belief. The
    /// scene must be shown again before the next logits().
    std::vector<float> ringLogits(std::span<const std::int8_t> marks, int view);
    bool hasRing() const { return network_.ring() != nullptr; }
    /// The model of what a scene's marks and belief outline. A scene must be shown again before the next
    /// logits().
    IntensityModel modelFor(const NetworkInput& scene);

private:
    struct Memory {
        LoadedLayers layers;
        DeviceSpan<std::int32_t> sampledCells;
        DeviceSpan<float> image, samples, ratios, blurShares, pooled, wideFields, logits;
        DeviceSpan<std::int8_t> marks, belief;
    };

    std::vector<float> run(const Network::Member& member, int firstView, int views);

    Device& device_;
    const StudyLevels& study_;
    const Network& network_;
    int edge_;
    std::stop_token stop_;
    Memory memory_;
    Box resampled_;
    Features features_;  // of the scene last shown
};

}  // namespace limn
