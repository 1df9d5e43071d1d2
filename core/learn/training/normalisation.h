#pragma once

#include <vector>

#include "core/learn/training/precision.h"

// What follows each convolution: batch normalisation, a sum, and a rectifier. oneDNN would take a pass over
// memory for each, and could not share the statistics between boxes that run on different threads.

namespace limn {

using PerChannel = std::vector<float>;

/// Two sums for each channel.
struct ChannelSums {
    std::vector<double> plain, products;
};

/// Passes over one box's activations in one layer.
struct Normalisation {
    /// The channels are a multiple of this.
    static constexpr int kChannelStep = 16;

    /// Of `raw`, and of its squares.
    ChannelSums measure(const void* raw) const;
    /// out = max(0, factor raw + offset + addend). Returns each channel's greatest. The addend may be null.
    PerChannel apply(const void* raw, const PerChannel& factor, const PerChannel& offset, const void* addend,
                     void* out) const;

    /// Adds `further`, if given, to the gradient, and takes that back through the rectifier. Returns its sum,
    /// and that of its products with `raw`.
    ChannelSums gather(void* gradient, const void* further, const void* out, const void* raw) const;
    /// raw = ofGradient gradient + ofRaw raw + offset, which is the convolution's gradient.
    void scatter(const void* gradient, const PerChannel& ofGradient, const PerChannel& ofRaw,
                 const PerChannel& offset, void* raw) const;

    Precision precision = Precision::Float32;
    std::int64_t cells = 0;
    int channels = 0;
};

}  // namespace limn
