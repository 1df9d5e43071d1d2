#pragma once

#include <stop_token>

#include "core/compute/workspace.h"
#include "core/refine/network/network.h"

namespace limn {

/// A network's weights and buffers in a device's memory, as part of a stage.
class LoadedLayers {
public:
    LoadedLayers() = default;
    /// `size` is that of the finest grid. The network must outlive this.
    LoadedLayers(Arena& arena, const Network& network, const Size3& size);

    /// Once, before anything else.
    void upload(Device& device) const;
    /// From the feature buffer to the last buffer. Throws Cancelled.
    void run(Device& device, const Network::Member& member, const View& view,
             const std::stop_token& stop) const;

    TensorShape shapeOf(int buffer) const;
    /// Empty for no buffer.
    DeviceSpan<Word> memoryOf(std::optional<int> buffer) const;

private:
    std::int64_t wordsOf(int buffer) const;
    Convolve kernelOf(const Network::Layer& layer, const View& view) const;

    const Network* network_ = nullptr;
    Size3 size_;
    std::vector<std::int64_t> offsets_;  // of each buffer within the activations, and their end
    DeviceSpan<Word> weights_, activations_;
    DeviceSpan<std::int32_t> starts_;
    DeviceSpan<ChannelScale> scales_;
};

}  // namespace limn
