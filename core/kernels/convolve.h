#pragma once

#include <cmath>

#include "core/kernels/device_span.h"

namespace limn {

/// The layout of a network's activations: a cube of cells, channels fastest, inside a border of zeros one
/// cell thick, so that no convolution needs to test for the edge.
struct TensorShape {
    int edge = 0;
    int channels = 0;

    LIMN_SHARED std::int64_t offsetOf(int x, int y, int z) const {
        const std::int64_t padded = edge + 2;
        return (((z + 1) * padded + y + 1) * padded + x + 1) * channels;
    }
    LIMN_SHARED std::int64_t count() const { return offsetOf(edge, edge, edge) + channels; }
};

/// One layer of the network. Every back end adds an output's terms in the same order, with fused
/// multiply-adds, and so gets the same bits.
struct Convolve {
    enum class Kind : std::uint8_t {
        Same,  ///< 3x3x3
        Down,  ///< 2x2x2, stride 2
        Up     ///< the transpose of Down: each output has one input cell, and weights by its parity
    };
    /// Channel counts are multiples of this.
    static constexpr int kChannelStep = 8;

    Kind kind = Kind::Same;
    TensorShape from, to;
    DeviceSpan<const float> input;
    /// Indexed [z][y][x][input channel][output channel].
    DeviceSpan<const float> weights;
    // Each of the rest may be empty. The addend may be the same memory as an output.
    DeviceSpan<const float> bias;
    DeviceSpan<const float> addend;
    DeviceSpan<float> output;
    DeviceSpan<float> rectifiedOutput;

    /// An output reads taps() x taps() rows of the input, each of rowLength() neighbouring values.
    LIMN_SHARED int taps() const { return kind == Kind::Same ? 3 : (kind == Kind::Down ? 2 : 1); }
    LIMN_SHARED int rowLength() const { return taps() * from.channels; }
    LIMN_SHARED int firstTap(int position) const {
        return kind == Kind::Same ? position - 1 : (kind == Kind::Down ? position * 2 : position / 2);
    }
    LIMN_SHARED std::int64_t firstWeight(int x, int y, int z) const {
        const std::int64_t parity = kind == Kind::Up ? x % 2 + y % 2 * 2 + z % 2 * 4 : 0;
        return parity * from.channels * to.channels;
    }

    /// Work comes in blocks of Planes x Channels outputs. Planes must be 1 for Up, and divide the edge.
    template <int Planes, int Channels>
    LIMN_SHARED std::int64_t blockCount() const {
        return std::int64_t{to.edge} * to.edge * (to.edge / Planes) * (to.channels / Channels);
    }

    template <int Planes, int Channels>
    LIMN_SHARED void block(std::int64_t item) const {
        const int groups = to.channels / Channels, cell = static_cast<int>(item) / groups;
        const int channel = static_cast<int>(item) % groups * Channels;
        const int x = cell % to.edge, y = cell / to.edge % to.edge, z = cell / to.edge / to.edge * Planes;
        const std::int64_t planeStep =
            from.offsetOf(0, 0, firstTap(z + 1)) - from.offsetOf(0, 0, firstTap(z));

        float sums[Planes][Channels];
        for (auto& plane : sums) {
            for (int c = 0; c < Channels; ++c) plane[c] = bias.empty() ? 0 : bias[channel + c];
        }
        std::int64_t weight = firstWeight(x, y, z) + channel;
        for (int row = 0; row < taps() * taps(); ++row) {
            const std::int64_t start =
                from.offsetOf(firstTap(x), firstTap(y) + row % taps(), firstTap(z) + row / taps());
            LIMN_UNROLL(Planes == 1 ? 6 : 2)
            for (int k = 0; k < rowLength(); k += 4) {
                Quad values[Planes];
                for (int p = 0; p < Planes; ++p) values[p] = load(input, start + p * planeStep + k);
                for (int step = 0; step < 4; ++step, weight += to.channels) {
                    for (int c = 0; c < Channels; c += 4) {
                        const Quad factors = load(weights, weight + c);
                        for (int p = 0; p < Planes; ++p) {
                            for (int i = 0; i < 4; ++i) {
                                sums[p][c + i] =
                                    fmaf(values[p].lanes[step], factors.lanes[i], sums[p][c + i]);
                            }
                        }
                    }
                }
            }
        }
        for (int p = 0; p < Planes; ++p) {
            for (int c = 0; c < Channels; c += 4) store(&sums[p][c], to.offsetOf(x, y, z + p) + channel + c);
        }
    }

    /// Whether there are enough outputs to fill a GPU with the larger blocks.
    LIMN_SHARED bool wide() const { return kind != Kind::Up && to.edge >= 32 && to.edge % 4 == 0; }
    LIMN_SHARED std::int64_t count() const { return wide() ? blockCount<4, 8>() : blockCount<1, 4>(); }
    LIMN_SHARED void operator()(std::int64_t item) const { wide() ? block<4, 8>(item) : block<1, 4>(item); }

private:
    struct alignas(16) Quad {
        float lanes[4];
    };

    LIMN_SHARED static Quad load(const DeviceSpan<const float>& values, std::int64_t offset) {
        return *reinterpret_cast<const Quad*>(values.range(offset, 4));
    }

    LIMN_SHARED void store(const float* sums, std::int64_t offset) const {
        Quad result = addend.empty() ? Quad{} : load(addend, offset);
        for (int i = 0; i < 4; ++i) result.lanes[i] += sums[i];
        if (!output.empty()) *reinterpret_cast<Quad*>(output.range(offset, 4)) = result;
        for (float& lane : result.lanes) lane = lane > 0 ? lane : 0;
        if (!rectifiedOutput.empty()) *reinterpret_cast<Quad*>(rectifiedOutput.range(offset, 4)) = result;
    }
};

}  // namespace limn
