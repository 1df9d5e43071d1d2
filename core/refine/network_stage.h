#pragma once

#include <stop_token>

#include "core/compute/workspace.h"
#include "core/refine/cell_scene.h"
#include "core/refine/network.h"

namespace limn {

/// The network, loaded on a device. It is a stage of the workspace, and so lasts until the next one starts.
class NetworkStage {
public:
    static constexpr int kMostViews = 8;

    /// Throws BudgetError.
    NetworkStage(Workspace& workspace, const Network& network, int edge, std::stop_token stop);

    int edge() const { return edge_; }

    /// The mean logit of each cell over `views` views of a summarised scene, counted from `firstView`.
    /// Member::Ring takes only a scene with no belief.
    std::vector<float> logits(const CellScene& scene, Member member, int views = 1, int firstView = 0);

private:
    struct Memory {
        DeviceSpan<float> weights, activations, image, belief, ratios, wideFields, logits;
        DeviceSpan<std::int8_t> marks;
    };

    TensorShape shapeOf(int buffer) const;
    DeviceSpan<float> activation(std::optional<int> buffer) const;
    DeviceSpan<const float> weights(const Network::Slice& slice) const;

    Device& device_;
    const Network& network_;
    int edge_;
    std::stop_token stop_;
    std::vector<std::int64_t> starts_;  // of each buffer within the activations, and their end
    Memory memory_;
};

}  // namespace limn
