#include "core/learn/training/architecture.h"

#include <algorithm>
#include <format>
#include <random>

#include "core/learn/box_cutter.h"

namespace limn {
namespace {

using Kind = Convolve::Kind;

constexpr std::array kWidths{16, 32, 48, 64};
/// Residual blocks at each level below the first, on the way down and on the way up.
constexpr std::array kBlocksDown{1, 1, 2}, kBlocksUp{1, 1, 0};

Tensor filled(int count, float value) {
    return {{count}, std::vector(count, value)};
}

/// How far each feature reaches from 0. The engine clips what goes further.
Tensor featureRanges(int features) {
    Tensor ranges = filled(features, 2);
    ranges.values[0] = 1;
    for (int view = kPlaceFeatures; view < features; ++view)
        ranges.values[view] = (view - kPlaceFeatures) % kFeaturesPerImage == 0 ? 3.6F : 2.6F;
    return ranges;
}

}  // namespace

std::vector<LayerPlan> layersFor(int features, int outputs, const Size3& box) {
    std::vector<LayerPlan> layers;
    const auto add = [&](std::string name, Kind kind, int level, int channels,
                         std::optional<std::size_t> addend = {}) {
        const Size3 size{box.x >> level, box.y >> level, box.z >> level};
        layers.push_back({std::move(name),
                          {kind, layers.empty() ? box : layers.back().shape.to, size,
                           layers.empty() ? features : layers.back().shape.outputs, channels},
                          addend});
    };
    const auto addBlocks = [&](std::string_view way, int level, int count) {
        for (int block = 0; block < count; ++block) {
            add(std::format("{}.{}.{}.a", way, level - 1, block), Kind::Same, level, kWidths[level]);
            add(std::format("{}.{}.{}.b", way, level - 1, block), Kind::Same, level, kWidths[level],
                layers.size() - 2);
        }
    };
    add("stem", Kind::Same, 0, kWidths[0]);
    std::vector<std::size_t> skips;
    for (int level = 1; level < std::ssize(kWidths); ++level) {
        skips.push_back(layers.size() - 1);
        add(std::format("down.{}", level - 1), Kind::Down, level, kWidths[level]);
        addBlocks("enc", level, kBlocksDown[level - 1]);
    }
    for (int level = static_cast<int>(skips.size()) - 1; level >= 0; --level) {
        add(std::format("up.{}", level), Kind::Up, level, kWidths[level], skips[level]);
        if (level > 0) addBlocks("dec", level, kBlocksUp[level - 1]);
    }
    add("last", Kind::Same, 0, outputs);
    return layers;
}

Tensors freshTensors(const Preparation& plan, std::uint32_t seed) {
    // Most cells are background.
    constexpr float kLabelBias = -4;
    std::mt19937 random(seed);
    Tensors tensors;
    for (const auto& [name, shape, addend] : layersFor(plan.featureCount(), plan.outputCount(), plan.box)) {
        const bool up = shape.kind == Kind::Up;
        const int side = shape.kind == Kind::Same ? 3 : 2, terms = shape.inputs * side * side * side;
        Tensor& weights = tensors[name + ".weight"] = filled(terms * shape.outputs, 0);
        weights.shape = {up ? shape.inputs : shape.outputs, up ? shape.outputs : shape.inputs, side, side,
                         side};
        const double most = 1.5 / std::sqrt(terms);
        for (float& weight : weights.values)
            weight =
                static_cast<float>(most * (2.0 * static_cast<double>(random()) / std::mt19937::max() - 1));
        tensors[name + ".bias"] = filled(shape.outputs, 0);
        tensors[name + ".range"] = name == "stem" ? featureRanges(shape.inputs) : filled(shape.inputs, 1);
        if (name == "last") continue;
        tensors[name + ".gain"] = filled(shape.outputs, name.ends_with(".b") ? 0.5F : 1);
        tensors[name + ".mean"] = filled(shape.outputs, 0);
        tensors[name + ".variance"] = filled(shape.outputs, 1);
    }
    std::ranges::transform(plan.outputs(), tensors["last.bias"].values.begin(),
                           [](Label id) { return id == kNoLabel ? 0 : kLabelBias; });
    return tensors;
}

Tensors carriedOver(const Model& earlier, const Preparation& plan, std::uint32_t seed) {
    Tensors tensors = freshTensors(plan, seed);
    const std::vector<Label> before = earlier.preparation.outputs(), now = plan.outputs();
    // A background goes with the label after it.
    const auto earlierOutput = [&](std::size_t output) -> std::optional<std::size_t> {
        auto found = std::ranges::find(before, now[now[output] == kNoLabel ? output + 1 : output]);
        if (found == before.end()) return std::nullopt;
        while (now[output] == kNoLabel && *found != kNoLabel) --found;
        return found - before.begin();
    };
    for (auto& [name, tensor] : tensors) {
        const auto found = earlier.tensors.find(name);
        if (found == earlier.tensors.end()) continue;
        const Tensor& old = found->second;
        const std::size_t row = tensor.values.size() / tensor.shape[0];
        if (name != "last.weight" && name != "last.bias") {
            if (old.shape == tensor.shape) tensor = old;
        } else if (old.values.size() == row * earlier.preparation.outputCount()) {
            for (std::size_t output = 0; output < now.size(); ++output) {
                if (const auto from = earlierOutput(output))
                    std::copy_n(&old.values[*from * row], row, &tensor.values[output * row]);
            }
        }
    }
    return tensors;
}

}  // namespace limn
