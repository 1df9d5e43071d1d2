#include "core/volume/label_layers.h"

#include <ranges>
#include <stdexcept>

namespace limn {

LabelLayers::LabelLayers(LabelVolume only) : blank_(std::make_shared<const LabelVolume>(only.size())) {
    layers_.push_back(std::move(only));
}

void LabelLayers::set(int layer, LabelVolume volume) {
    if (layer < 0 || volume.size() != size()) throw std::out_of_range("the layer does not fit the others");
    if (layer >= count()) layers_.resize(layer + 1, *blank_);
    layers_[layer] = std::move(volume);
    while (count() > 1 && layers_.back().allZero()) layers_.pop_back();
}

Label LabelLayers::at(const Index3& voxel) const {
    for (const LabelVolume& layer : std::views::reverse(layers_)) {
        if (const Label label = layer.at(voxel); label != kNoLabel) return label;
    }
    return kNoLabel;
}

Census LabelLayers::census() const {
    Census total;
    for (const LabelVolume& layer : layers_) {
        for (const auto& [label, extent] : layer.census())
            total[label] = {total[label].voxels + extent.voxels, total[label].box.united(extent.box)};
    }
    return total;
}

std::map<Label, int> LabelLayers::layerOfEach() const {
    std::map<Label, int> found;
    for (int layer = 0; layer < count(); ++layer) {
        for (const auto& entry : layers_[layer].census()) found.emplace(entry.first, layer);
    }
    return found;
}

}  // namespace limn
