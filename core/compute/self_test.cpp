#include "core/compute/self_test.h"

#include <algorithm>
#include <vector>

#include "core/base/byte_size.h"
#include "core/compute/cpu_device.h"
#include "core/compute/workspace.h"
#include "core/kernels/kernel.h"

namespace limn {
namespace {

constexpr TensorShape kShape{4, Convolve::kChannelStep};
constexpr Size3 kField{12, 12, 12};

struct Buffers {
    DeviceSpan<float> values, layer;
    DeviceSpan<LabelPair> pairs;
    DeviceSpan<std::int16_t> margins, leans;
};

/// The field's intensities are the layer's output, so its leans depend on both kernels.
std::vector<std::int16_t> leansOn(Device& device) {
    constexpr std::int64_t kCount = kField.count();
    Workspace workspace(device);
    workspace.begin(kMiB, INT64_MAX);
    const Buffers on = workspace.stage([](Arena& arena) {
        return Buffers{arena.take<float>(kCount), arena.take<float>(kCount), arena.take<LabelPair>(kCount),
                       arena.take<std::int16_t>(kCount), arena.take<std::int16_t>(kCount)};
    });
    std::vector<float> values(kCount);
    std::vector<std::int16_t> margins(kCount), leans(kCount);
    for (std::int64_t i = 0; i < kCount; ++i) {
        values[i] = static_cast<float>(i * i % 37 - 15) / 40;
        margins[i] = static_cast<std::int16_t>(i * 7919 % 1001 - 500);
    }
    device.upload(on.values, values);
    device.upload(on.layer, values);
    device.upload(on.pairs, std::vector<LabelPair>(kCount, {0, 2}));
    device.upload(on.margins, margins);
    device.launch(
        Convolve{.from = kShape, .to = kShape, .input = on.values, .weights = on.values, .output = on.layer});

    CrfModel model{.bilateralWeight = 20, .gaussianWeight = 10, .settledMargin = kCertain};
    for (auto& plane : model.spatial) std::ranges::fill(plane[1], 0.04F);
    device.launch(
        CrfStep{kField, model, on.layer, on.pairs, on.margins, on.values.part(5, 3), on.margins, on.leans});
    device.download(on.leans, std::span(leans));
    return leans;
}

}  // namespace

bool agreesWithCpu(Device& device) {
    CpuDevice cpu;
    const auto close = [](int a, int b) {
        return std::abs(a - b) <= 4;
    };  // a CPU may lack fused multiply-add
    return std::ranges::equal(leansOn(device), leansOn(cpu), close);
}

}  // namespace limn
