#pragma once

#include <span>
#include <string>

#include "core/volume/label_set.h"
#include "core/volume/time_axis.h"

// From labels that may overlap to layers, and from layers to one label a voxel. Only bricks with labels are
// read.

namespace limn {

/// Replaces each id that `mapping` lists.
LabelVolume renumbered(const LabelVolume& labels, const std::map<Label, Label>& mapping);
LabelLayers renumbered(const LabelLayers& labels, const std::map<Label, Label>& mapping);

/// Without any other label.
LabelVolume only(const LabelVolume& labels, const std::set<Label>& kept);

/// `top` where it has a label, and elsewhere `bottom`.
LabelVolume over(const LabelVolume& top, LabelVolume bottom);

/// For each label of `others`, how many of its voxels `labels` has too. Those with none are left out.
std::map<Label, std::int64_t> sharedVoxels(const LabelVolume& labels, const LabelVolume& others);

/// Puts labels into layers so that each stays whole.
class LayerPacker {
public:
    explicit LayerPacker(const Size3& size) : layers_(size) {}

    /// Each label goes to the layer that `wishes` gives it, or if it overlaps a label there, to the lowest
    /// where it does not. Ids must be new. Throws InputError if there is no such layer.
    void add(const LabelVolume& labels, const LabelSet& wishes = {});
    const LabelLayers& layers() const { return layers_; }

private:
    bool tryToPut(const LabelVolume& labels, int layer);

    LabelLayers layers_;
};

/// The same labels, each in the layer that `wishes` gives it if it fits there.
LabelLayers repacked(const LabelLayers& labels, const LabelSet& wishes);

/// Gives each label that has voxels the layer that they lie in, and lists those that the set lacks, unless
/// they lie in the objects' layer.
void noteLayers(LabelSet& names, const LabelLayers& labels);

/// Whether any voxel of any frame has several labels.
bool anyOverlap(const LabelsInTime& frames);

/// Layers as one label a voxel. Where they overlap, the label with the fewest voxels wins, so that a lesion
/// survives inside its organ, and a target inside its margin.
struct Flattened {
    explicit Flattened(const LabelLayers& layers);

    /// Tells the user the count and the order. Empty if nothing overlaps.
    std::string explanation(const LabelSet& names) const;

    LabelVolume labels;
    /// How many voxels had several labels.
    std::int64_t overlapping = 0;
    /// The labels that overlap another, from the one that wins against all.
    std::vector<Label> order;
};

}  // namespace limn
