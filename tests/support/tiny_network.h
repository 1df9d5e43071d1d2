#pragma once

#include <random>

#include "core/refine/network/network.h"

namespace limn::test {

/// Tensors of a U-Net with these widths and one residual block a level, filled with seeded noise.
inline Tensors noisyTensors(const std::vector<int>& widths, float size, unsigned seed = 1) {
    std::mt19937 random(seed);
    Tensors tensors;
    const auto add = [&](const std::string& name, const std::vector<int>& shape) {
        Tensor& tensor = tensors[name] = {shape, {0}};
        for (const int side : shape) tensor.values.resize(tensor.values.size() * side);
        for (float& value : tensor.values) value = std::uniform_real_distribution<float>(-size, size)(random);
        if (!name.ends_with(".weight")) return;
        const int inputs = shape[name.starts_with("up.") ? 0 : 1];
        tensors[name.substr(0, name.rfind('.')) + ".range"] = {{inputs}, std::vector(inputs, 4.0F)};
    };
    const auto addBlock = [&](const std::string& name, int width) {
        add(name + ".0.a.weight", {width, width, 3, 3, 3});
        add(name + ".0.a.bias", {width});
        add(name + ".0.b.weight", {width, width, 3, 3, 3});
    };
    add("stem.weight", {widths[0], 8, 3, 3, 3});
    add("stem.bias", {widths[0]});
    for (std::size_t i = 0; i + 1 < widths.size(); ++i) {
        add("down." + std::to_string(i) + ".weight", {widths[i + 1], widths[i], 2, 2, 2});
        add("up." + std::to_string(i) + ".weight", {widths[i + 1], widths[i], 2, 2, 2});
        addBlock("enc." + std::to_string(i), widths[i + 1]);
        if (i > 0) addBlock("dec." + std::to_string(i - 1), widths[i]);
    }
    add("last.weight", {8, widths[0], 3, 3, 3});
    add("w", {8});
    return tensors;
}

/// A network a thousand times cheaper than the real one. It favours cells whose intensity is like that under
/// the label's strokes, so it finds a plain object on a contrasting background.
inline std::shared_ptr<const Network> tinyNetwork(int edge = 16) {
    constexpr int kTaps = 27, kCentre = 13, kChannels = 8;
    Tensors tensors = noisyTensors({kChannels, kChannels}, 0.002F);
    std::erase_if(tensors, [](const auto& entry) { return entry.first.starts_with("enc."); });
    std::vector<float>& stem = tensors["stem.weight"].values;
    std::vector<float>& last = tensors["last.weight"].values;
    stem[kCentre] = 1;  // the first two channels take the contrast above and below the strokes' intensity
    stem[kChannels * kTaps + kCentre] = -1;
    last[kCentre] = last[kTaps + kCentre] = 1;
    tensors["stem.bias"].values[2] = 1;  // and the third is a constant
    last[(kChannels + 2) * kTaps + kCentre] = 1;
    tensors["w"].values = {-9, 9, 0, 0, 0, 0, 0, 0};
    return std::make_shared<const Network>(tensors, edge);
}

}  // namespace limn::test
