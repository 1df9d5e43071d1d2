#pragma once

#include "core/kernels/arithmetic.h"
#include "core/kernels/convolve.h"

// The two ends of the evidence network: from cells to features, and from its last layer to logits.

namespace limn {

/// Intensities as the marked structure sees them, free of the image's unit.
struct Contrast {
    static constexpr int kBins = 128;

    float median = 0;
    /// 1 / (2 x the structure's spread).
    float scale = 1;

    LIMN_SHARED float of(float intensity) const { return sharedAsinh((intensity - median) * scale); }
    /// The bins of the intensity histograms cover contrasts from -4 to 4.
    LIMN_SHARED int binOf(float intensity) const {
        return static_cast<int>(
            clamped((of(intensity) + 4) * ((kBins - 1) / 8.0F) + 0.5F, 0.0F, kBins - 1.0F));
    }
};

/// A cell's value after a light blur.
template <typename Values>
LIMN_SHARED float smoothedAt(const Values& values, const Size3& size, const Index3& at) {
    const Index3 before = clampedTo(size, at - Index3{1, 1, 1}),
                 after = clampedTo(size, at + Index3{1, 1, 1});
    const std::int64_t ys[3] = {before.y, at.y, after.y}, zs[3] = {before.z, at.z, after.z};
    float planes[3];
    for (int k = 0; k < 3; ++k) {
        float rows[3];
        for (int j = 0; j < 3; ++j) {
            const std::int64_t row = size.offsetOf({0, ys[j], zs[k]});
            rows[j] = 0.21F * (values[row + before.x] + values[row + after.x]) + 0.58F * values[row + at.x];
        }
        planes[k] = 0.21F * (rows[0] + rows[2]) + 0.58F * rows[1];
    }
    return 0.21F * (planes[0] + planes[2]) + 0.58F * planes[1];
}

/// One of the 48 ways to show a cube of cells to the network. Averaging several steadies its answer.
struct View {
    int turns = 0;    ///< 0 to 2 cyclic shifts of the axes
    int mirrors = 0;  ///< one bit an axis

    LIMN_SHARED std::int64_t offsetIn(const TensorShape& shape, const Index3& cell) const {
        int shown[3];
        for (int axis = 0; axis < 3; ++axis) {
            const auto along = static_cast<int>(cell[(axis + turns) % 3]);
            shown[axis] = (mirrors >> axis & 1) != 0 ? shape.edge - 1 - along : along;
        }
        return shape.offsetOf(shown[0], shown[1], shown[2]);
    }
};

/// The network's input. resources/network defines the same features for training.
struct Features {
    static constexpr int kChannels = 8;
    /// Each side of a cell of the wide fields spans this many cells.
    static constexpr int kPooling = 4;

    int edge = 0;
    View view;
    Contrast contrast;
    float linearScale = 1;
    bool beliefIsPrior = false;
    DeviceSpan<const float> image;
    /// 1 inside, -1 outside, 0 unmarked.
    DeviceSpan<const std::int8_t> marks;
    /// From -1 to 1: labels being repaired, or an earlier pass's guess. May be empty.
    DeviceSpan<const float> belief;
    /// By contrast bin.
    DeviceSpan<const float> logLikelihoodRatio;
    /// Wide blurs of the inside marks, of the outside marks, and of the contrast at the inside marks.
    DeviceSpan<const float> wideFields;
    DeviceSpan<float> features;

    LIMN_SHARED Size3 extent() const { return {edge, edge, edge}; }

    LIMN_SHARED void operator()(const Index3& at) const {
        const std::int64_t cell = extent().offsetOf(at), pooled = edge / kPooling;
        const Size3 wideSize{pooled, pooled, pooled};
        const Between x = Between::of(at.x, 1.0F / kPooling, pooled),
                      y = Between::of(at.y, 1.0F / kPooling, pooled),
                      z = Between::of(at.z, 1.0F / kPooling, pooled);
        float wide[3];
        for (int i = 0; i < 3; ++i) {
            wide[i] = interpolate(wideFields.part(i * wideSize.count(), wideSize.count()), wideSize, x, y, z);
        }
        const float nearInside = wide[0] + 1e-4F, nearOutside = wide[1] + 1e-4F;
        const float level = contrast.of(image[cell]), believed = belief.empty() ? 0 : belief[cell];

        float* out = features.range(view.offsetIn({edge, kChannels}, at), kChannels);
        out[0] = 0.7F * level;
        out[1] = clamped((image[cell] - contrast.median) * linearScale, -4.0F, 4.0F);
        out[2] = logLikelihoodRatio[contrast.binOf(smoothedAt(image, extent(), at))] * (1.0F / 3);
        out[3] = 2 * static_cast<float>(marks[cell]);
        out[4] = (nearInside - nearOutside) / (nearInside + nearOutside);
        out[5] = clamped(level - wide[2] / nearInside, -1.5F, 1.5F);
        out[6] = beliefIsPrior ? believed : 0;
        out[7] = beliefIsPrior ? 0 : believed;
    }
};

/// Adds `share` of one view's logits to `logits`.
struct Logits {
    static constexpr int kChannels = 8;

    int edge = 0;
    View view;
    float share = 1;
    DeviceSpan<const float> lastLayer;
    DeviceSpan<const float> weights;
    DeviceSpan<float> logits;

    LIMN_SHARED Size3 extent() const { return {edge, edge, edge}; }

    LIMN_SHARED void operator()(const Index3& at) const {
        const float* values = lastLayer.range(view.offsetIn({edge, kChannels}, at), kChannels);
        float sum = -2;
        for (int c = 0; c < kChannels; ++c) {
            const float leaked = 0.2F * values[c];
            sum += weights[c] * (values[c] > leaked ? values[c] : leaked);
        }
        logits[extent().offsetOf(at)] += share * clamped(sum, -100.0F, 100.0F);
    }
};

}  // namespace limn
