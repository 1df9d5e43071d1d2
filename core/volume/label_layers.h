#pragma once

#include "core/volume/label_volume.h"

namespace limn {

/// Label volumes of one size, which may overlap. A label lies in one layer alone. Layers count from 0, and
/// those past count() are empty. A copy is a snapshot, as a LabelVolume's is.
class LabelLayers {
public:
    /// One layer.
    LabelLayers(LabelVolume only = {});  // NOLINT(google-explicit-constructor)
    explicit LabelLayers(const Size3& size) : LabelLayers(LabelVolume(size)) {}

    const Size3& size() const { return blank_->size(); }
    /// Up to the last layer that has a voxel; at least 1.
    int count() const { return static_cast<int>(layers_.size()); }
    auto begin() const { return layers_.begin(); }
    auto end() const { return layers_.end(); }

    const LabelVolume& operator[](int layer) const { return layer < count() ? layers_[layer] : *blank_; }
    /// Throws std::out_of_range for a volume of another size.
    void set(int layer, LabelVolume volume);
    /// With each layer replaced by rewrite(volume, layer), for at least `atLeast` layers.
    template <typename Rewrite>
    LabelLayers mapped(const Rewrite& rewrite, int atLeast = 1) const {
        LabelLayers result(size());
        for (int layer = 0; layer < count() || layer < atLeast; ++layer)
            result.set(layer, rewrite((*this)[layer], layer));
        return result;
    }

    /// The label of the highest layer that has one there.
    Label at(const Index3& voxel) const;
    bool allZero() const { return count() == 1 && layers_[0].allZero(); }
    /// Of all layers.
    Census census() const;
    /// The layer of each value that occurs.
    std::map<Label, int> layerOfEach() const;

    friend bool operator==(const LabelLayers& a, const LabelLayers& b) { return a.layers_ == b.layers_; }

private:
    std::shared_ptr<const LabelVolume> blank_;
    std::vector<LabelVolume> layers_;
};

}  // namespace limn
