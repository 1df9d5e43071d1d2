#include <random>

#include "tests/refine/devices.h"

using namespace limn;

namespace {

using Kind = Convolve::Kind;

std::vector<float> noise(std::int64_t count, std::mt19937& random) {
    std::vector<float> values(count);
    for (float& value : values) value = std::uniform_real_distribution<float>(-1, 1)(random);
    return values;
}

std::int64_t offsetIn(const TensorShape& shape, const Index3& at) {
    return shape.offsetOf(static_cast<int>(at.x), static_cast<int>(at.y), static_cast<int>(at.z));
}

struct Layer {
    Kind kind;
    TensorShape from, to;
    std::vector<float> input, weights, bias, addend;

    /// The textbook definition, in double precision.
    double expected(const Index3& at, int channel) const {
        const std::int64_t side = kind == Kind::Same ? 3 : 2;
        const Size3 taps{side, side, side};
        double sum = double{bias[channel]} + addend[offsetIn(to, at) + channel];
        forEachVoxel(Box::of(taps), [&](const Index3& tap) {
            Index3 source = kind == Kind::Same ? at + tap - Index3{1, 1, 1} : at + at + tap;
            if (kind == Kind::Up) source = {at.x / 2, at.y / 2, at.z / 2};
            if (kind == Kind::Up && source + source + tap != at) return;
            for (int in = 0; in < from.channels; ++in) {
                sum += double{input[offsetIn(from, source) + in]} *
                       weights[(taps.offsetOf(tap) * from.channels + in) * to.channels + channel];
            }
        });
        return sum;
    }

    /// The output, then the rectified output.
    std::vector<float> computed(Workspace& workspace) const {
        const auto on = workspace.stage([&](Arena& arena) {
            return std::array{arena.take<float>(std::ssize(input)), arena.take<float>(std::ssize(weights)),
                              arena.take<float>(to.channels), arena.take<float>(2 * to.count())};
        });
        Device& device = workspace.device();
        device.launch(Clear{on[3].as<std::byte>()});
        device.upload(on[0], input);
        device.upload(on[1], weights);
        device.upload(on[2], bias);
        device.upload(on[3], addend);
        const DeviceSpan<float> sum = on[3].part(0, to.count());
        device.launch(
            Convolve{kind, from, to, on[0], on[1], on[2], sum, sum, on[3].part(to.count(), to.count())});
        std::vector<float> out(on[3].size);
        device.download(on[3], std::span(out));
        return out;
    }
};

}  // namespace

TEST_CASE("every kind of layer matches a double-precision reference on every device") {
    std::mt19937 random(3);
    const std::vector<Layer> layers{{Kind::Same, {1, 8}, {1, 8}},   {Kind::Same, {9, 16}, {9, 48}},
                                    {Kind::Same, {8, 8}, {8, 32}},  {Kind::Down, {64, 8}, {32, 8}},
                                    {Kind::Down, {6, 16}, {3, 64}}, {Kind::Up, {9, 32}, {18, 16}}};
    for (Layer layer : layers) {
        const std::int64_t taps = layer.kind == Kind::Same ? 27 : 8, edge = layer.to.edge;
        layer.input = noise(layer.from.count(), random);
        layer.weights = noise(taps * layer.from.channels * layer.to.channels, random);
        layer.bias = noise(layer.to.channels, random);
        layer.addend = noise(layer.to.count(), random);
        std::vector<float> first;
        test::onEveryDevice([&](Workspace& workspace) {
            const std::vector<float> out = layer.computed(workspace);
            double worst = 0;
            for (std::int64_t cell = 0; cell < edge * edge * edge; cell += edge > 20 ? 7 : 1) {
                const Index3 at = Size3{edge, edge, edge}.indexAt(cell);
                for (int channel = 0; channel < layer.to.channels; ++channel) {
                    const double expected = layer.expected(at, channel);
                    const std::int64_t offset = offsetIn(layer.to, at) + channel;
                    worst = std::max({worst, std::abs(out[offset] - expected),
                                      std::abs(out[layer.to.count() + offset] - std::max(expected, 0.0))});
                }
            }
            CHECK(worst < 1e-4);
            if (workspace.device().kind() == DeviceKind::Cpu) return;
            if (first.empty()) first = out;
            CHECK((out == first));
        });
    }
}

TEST_CASE("the shared functions are as close to the true ones as they claim") {
    for (int step = -4000; step <= 4000; ++step) {
        const float value = static_cast<float>(step) / 200;
        REQUIRE(std::abs(sharedTanh(value) - std::tanh(value)) < 1e-4);
        REQUIRE(std::abs(sharedAsinh(value * value * value) - std::asinh(value * value * value)) < 2e-5);
    }
    CHECK(std::isfinite(sharedAsinh(NAN)));
    CHECK(std::isfinite(sharedAsinh(-INFINITY)));
    CHECK(toFixed(-1.6F) == -2);
    CHECK(toFixed(1e9F) == 32767);
}
