#include "core/refine/network.h"

#include <stdexcept>

#include "core/kernels/features.h"

namespace limn {
namespace {

using Kind = Convolve::Kind;

const Tensor& tensorNamed(const Tensors& tensors, std::string_view name) {
    const auto found = tensors.find(std::string(name));
    if (found == tensors.end() || found->second.shape.empty())
        throw std::invalid_argument("no tensor " + std::string(name));
    return found->second;
}

void require(bool holds, const std::string& name) {
    if (!holds) throw std::invalid_argument("the network cannot use the shape of " + name);
}

}  // namespace

Network::Network(const Tensors& tensors, int edge) : edge_(edge) {
    addBuffer(0, Features::kChannels);
    const int top = addBuffer(0, tensorNamed(tensors, "stem.weight").shape[0]);
    addLayer(tensors, "stem", {.input = kOuterBuffer, .rectifiedOutput = top});

    std::vector<Level> levels{{top, top, top}};
    for (int i = 0; tensors.contains("down." + std::to_string(i) + ".weight"); ++i) {
        const std::string number = std::to_string(i);
        const int width = tensorNamed(tensors, "down." + number + ".weight").shape[0];
        const Level level{addBuffer(i + 1, width), addBuffer(i + 1, width), addBuffer(i + 1, width)};
        addLayer(tensors, "down." + number, {Kind::Down, levels.back().sum, {}, level.sum, level.rectified});
        addResidualBlocks(tensors, "enc." + number, level);
        levels.push_back(level);
    }
    for (int i = static_cast<int>(levels.size()) - 2; i >= 0; --i) {
        const Level& level = levels[i];
        const std::optional<int> sum = i > 0 ? std::optional(level.sum) : std::nullopt;
        addLayer(tensors, "up." + std::to_string(i),
                 {Kind::Up, levels[i + 1].sum, level.sum, sum, level.rectified});
        if (i > 0) addResidualBlocks(tensors, "dec." + std::to_string(i - 1), level);
    }
    static_assert(Logits::kChannels == Features::kChannels, "they share the outer buffer");
    addLayer(tensors, "last", {.input = top, .output = kOuterBuffer});
    logitWeights_ = append(tensorNamed(tensors, "w").values);
    require(logitWeights_.count == Logits::kChannels, "w");
    require(fits(edge), "its grid");
}

std::shared_ptr<const Network> Network::builtIn() {
    static const auto network = std::make_shared<const Network>(builtInTensors(), kTrainedEdge);
    return network;
}

bool Network::fits(int edge) const {
    return edge >= 8 && edge <= 128 && edge % Features::kPooling == 0 &&
           edge % (1 << buffers_.back().level) == 0;
}

int Network::addBuffer(int level, int channels) {
    require(channels > 0 && channels % Convolve::kChannelStep == 0, "a layer's output");
    buffers_.push_back({level, channels});
    return static_cast<int>(buffers_.size()) - 1;
}

void Network::addLayer(const Tensors& tensors, const std::string& name, Layer layer) {
    const Tensor& given = tensorNamed(tensors, name + ".weight");
    const int inputs = buffers_[layer.input].channels;
    const int outputs = buffers_[layer.output ? *layer.output : *layer.rectifiedOutput].channels;
    const bool up = layer.kind == Kind::Up;
    const int side = layer.kind == Kind::Same ? 3 : 2, taps = side * side * side;
    require(given.shape == std::vector{up ? inputs : outputs, up ? outputs : inputs, side, side, side} &&
                std::ssize(given.values) == std::int64_t{inputs} * outputs * taps,
            name);

    std::vector<float> ordered;
    ordered.reserve(given.values.size());
    for (int tap = 0; tap < taps; ++tap) {
        for (int in = 0; in < inputs; ++in) {
            for (int out = 0; out < outputs; ++out) {
                ordered.push_back(given.values[(up ? in * outputs + out : out * inputs + in) * taps + tap]);
            }
        }
    }
    layer.weights = append(ordered);
    if (const auto bias = tensors.find(name + ".bias"); bias != tensors.end()) {
        layer.bias = append(bias->second.values);
        require(layer.bias.count == outputs, bias->first);
    }
    layers_.push_back(layer);
}

void Network::addResidualBlocks(const Tensors& tensors, const std::string& name, const Level& level) {
    for (int i = 0;; ++i) {
        const std::string block = name + "." + std::to_string(i);
        if (!tensors.contains(block + ".a.weight")) return;
        addLayer(tensors, block + ".a", {.input = level.rectified, .rectifiedOutput = level.inner});
        addLayer(tensors, block + ".b", {Kind::Same, level.inner, level.sum, level.sum, level.rectified});
    }
}

Network::Slice Network::append(std::span<const float> values) {
    const Slice slice{std::ssize(weights_), std::ssize(values)};
    weights_.insert(weights_.end(), values.begin(), values.end());
    return slice;
}

}  // namespace limn
