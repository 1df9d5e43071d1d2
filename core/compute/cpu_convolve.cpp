#include "core/base/parallel.h"
#include "core/compute/cpu_schedules.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/compute/cpu_convolve.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace limn::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// Vectors x Cells outputs of one row, held in registers. An Up layer's cells lie two apart, so that they
/// share their weights.
template <int Vectors, int Cells, typename Tag>
void convolveBlock(const Convolve& layer, Tag tag, int x, int y, int z, int channel) {
    constexpr std::int64_t kLanes = hn::MaxLanes(Tag());
    const int stride = layer.kind == Convolve::Kind::Up ? 2 : 1, taps = layer.taps(),
              length = layer.rowLength();
    const std::int64_t inputStep =
        std::int64_t{layer.firstTap(x + stride) - layer.firstTap(x)} * layer.from.channels;
    const std::int64_t width = layer.to.channels;

    hn::Vec<Tag> sums[Cells][Vectors];
    HWY_UNROLL(16) for (int cell = 0; cell < Cells; ++cell) {
        HWY_UNROLL(4) for (int v = 0; v < Vectors; ++v) {
            sums[cell][v] = layer.bias.empty()
                                ? hn::Zero(tag)
                                : hn::LoadU(tag, layer.bias.range(channel + v * kLanes, kLanes));
        }
    }
    const float* weights =
        layer.weights.range(layer.firstWeight(x, y, z), width * taps * taps * length) + channel;
    for (int row = 0; row < taps * taps; ++row) {
        const float* input =
            layer.input.range(layer.from.offsetOf(layer.firstTap(x), layer.firstTap(y) + row % taps,
                                                  layer.firstTap(z) + row / taps),
                              (Cells - 1) * inputStep + length);
        for (int k = 0; k < length; ++k, weights += width) {
            hn::Vec<Tag> factors[Vectors];
            HWY_UNROLL(4) for (int v = 0; v < Vectors; ++v) factors[v] = hn::LoadU(tag, weights + v * kLanes);
            HWY_UNROLL(16) for (int cell = 0; cell < Cells; ++cell) {
                const auto value = hn::Set(tag, input[cell * inputStep + k]);
                HWY_UNROLL(4)
                for (int v = 0; v < Vectors; ++v)
                    sums[cell][v] = hn::MulAdd(value, factors[v], sums[cell][v]);
            }
        }
    }
    HWY_UNROLL(16) for (int cell = 0; cell < Cells; ++cell) {
        HWY_UNROLL(4) for (int v = 0; v < Vectors; ++v) {
            const std::int64_t offset = layer.to.offsetOf(x + cell * stride, y, z) + channel + v * kLanes;
            auto result = sums[cell][v];
            if (!layer.addend.empty())
                result = hn::Add(result, hn::LoadU(tag, layer.addend.range(offset, kLanes)));
            if (!layer.output.empty()) hn::StoreU(result, tag, layer.output.range(offset, kLanes));
            if (!layer.rectifiedOutput.empty()) {
                hn::StoreU(hn::ZeroIfNegative(result), tag, layer.rectifiedOutput.range(offset, kLanes));
            }
        }
    }
}

template <int Vectors, typename Tag>
void convolveRow(const Convolve& layer, Tag tag, int y, int z) {
    constexpr int kCells = HWY_MAX_BYTES >= 64 || Vectors == 1 ? 8 : 4;  // as many as the registers hold
    constexpr int kChannels = Vectors * static_cast<int>(hn::MaxLanes(Tag()));
    const int stride = layer.kind == Convolve::Kind::Up ? 2 : 1;
    for (int channel = 0; channel < layer.to.channels; channel += kChannels) {
        for (int x = 0; x < stride; ++x) {
            int at = x;
            for (; at + (kCells - 1) * stride < layer.to.edge; at += kCells * stride) {
                convolveBlock<Vectors, kCells>(layer, tag, at, y, z, channel);
            }
            for (; at < layer.to.edge; at += stride) convolveBlock<Vectors, 1>(layer, tag, at, y, z, channel);
        }
    }
}

void convolveRows(const Convolve& layer, std::int64_t begin, std::int64_t end) {
    const hn::CappedTag<float, 16> widest;
    constexpr int kLanes = static_cast<int>(hn::MaxLanes(widest));
    for (auto row = static_cast<int>(begin); row < end; ++row) {
        const int y = row % layer.to.edge, z = row / layer.to.edge;
        if (layer.to.channels % (2 * kLanes) == 0) {
            convolveRow<2>(layer, widest, y, z);
        } else if (layer.to.channels % kLanes == 0) {
            convolveRow<1>(layer, widest, y, z);
        } else {
            convolveRow<1>(layer, hn::CappedTag<float, Convolve::kChannelStep>(), y, z);
        }
    }
}

}  // namespace limn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace limn {

HWY_EXPORT(convolveRows);

void runVectorised(const Convolve& layer) {
    parallelFor(std::int64_t{layer.to.edge} * layer.to.edge, 8, [&](std::int64_t begin, std::int64_t end) {
        HWY_DYNAMIC_DISPATCH(convolveRows)(layer, begin, end);
    });
}

}  // namespace limn
#endif
