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

Network::Network(const Tensors& broad, const Tensors& ring, int edge) : edge_(edge) {
    static_assert(Logits::kChannels == Features::kChannels, "they share the outer buffer");
    addBuffer(0, Features::kChannels);
    const int top = addBuffer(0, tensorNamed(broad, "stem.weight").shape[0]);
    std::vector<Level> levels{{top, top, top}};
    for (int i = 0; broad.contains("down." + std::to_string(i) + ".weight"); ++i) {
        const int width = tensorNamed(broad, "down." + std::to_string(i) + ".weight").shape[0];
        levels.push_back({addBuffer(i + 1, width), addBuffer(i + 1, width), addBuffer(i + 1, width)});
    }
    require(fits(edge), "its grid");
    broad_ = recipeOf(broad, levels);
    ring_ = recipeOf(ring, levels);
}

std::shared_ptr<const Network> Network::builtIn() {
    static const auto network = std::make_shared<const Network>(builtInTensors(Member::Broad),
                                                                builtInTensors(Member::Ring), kTrainedEdge);
    return network;
}

Network::Recipe Network::recipeOf(const Tensors& tensors, const std::vector<Level>& levels) {
    Recipe recipe;
    const auto add = [&](const std::string& name, const Layer& layer) {
        recipe.layers.push_back(withWeights(tensors, name, layer));
    };
    const auto addResidualBlocks = [&](const std::string& name, const Level& level) {
        for (int i = 0; tensors.contains(name + "." + std::to_string(i) + ".a.weight"); ++i) {
            const std::string block = name + "." + std::to_string(i);
            add(block + ".a", {.input = level.rectified, .rectifiedOutput = level.inner});
            add(block + ".b", {Kind::Same, level.inner, level.sum, level.sum, level.rectified});
        }
    };
    const int top = levels.front().sum, steps = static_cast<int>(levels.size()) - 1;
    add("stem", {.input = kOuterBuffer, .rectifiedOutput = top});
    for (int i = 0; i < steps; ++i) {
        const Level& level = levels[i + 1];
        add("down." + std::to_string(i), {Kind::Down, levels[i].sum, {}, level.sum, level.rectified});
        addResidualBlocks("enc." + std::to_string(i), level);
    }
    for (int i = steps - 1; i >= 0; --i) {
        const Level& level = levels[i];
        const std::optional<int> sum = i > 0 ? std::optional(level.sum) : std::nullopt;
        add("up." + std::to_string(i), {Kind::Up, levels[i + 1].sum, level.sum, sum, level.rectified});
        if (i > 0) addResidualBlocks("dec." + std::to_string(i - 1), level);
    }
    add("last", {.input = top, .output = kOuterBuffer});
    recipe.logitWeights = append(tensorNamed(tensors, "w").values);
    require(recipe.logitWeights.count == Logits::kChannels, "w");
    return recipe;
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

Network::Layer Network::withWeights(const Tensors& tensors, const std::string& name, Layer layer) {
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
    return layer;
}

Network::Slice Network::append(std::span<const float> values) {
    const Slice slice{std::ssize(weights_), std::ssize(values)};
    weights_.insert(weights_.end(), values.begin(), values.end());
    return slice;
}

}  // namespace limn
