#pragma once

#include <set>

#include "core/volume/label_layers.h"
#include "core/volume/label_set.h"

// nnU-Net holds labels that overlap as regions: each is the union of some values of a plain label map.

namespace limn {

/// The values that each label is made of, by its id.
using Regions = std::map<Label, std::set<Label>>;

/// Gives the labels layers in which none overlap. Throws InputError if there are too few.
void spreadOverLayers(LabelSet& labels, const Regions& regions);

/// The regions of a plain label map, as layers. Values that belong to no region stay as they are.
LabelLayers expandRegions(const LabelVolume& values, const Regions& regions, const LabelSet& labels);

/// Finds a value for each set of labels that some voxel of a data set has.
class RegionCoder {
public:
    /// Takes each case's labels. Throws InputError if they overlap in too many ways.
    void add(const LabelLayers& labels);
    bool anyOverlap() const;

    /// The labels get the values from 1 on in this order, each for the part where it is the smallest. Further
    /// values follow for the other parts, and `ignored`, if it is a label, gets the very last.
    void assign(const std::vector<Label>& labels, Label ignored);

    // These need assign().
    struct Region {
        Label label = kNoLabel;
        /// What a prediction of the label is written as.
        Label own = kNoLabel;
        std::set<Label> values;
    };
    /// From the largest label, which is the order that nnU-Net paints them in.
    const std::vector<Region>& regions() const { return regions_; }
    Label ignoreValue() const { return ignoreValue_; }
    LabelVolume encode(const LabelLayers& labels);

private:
    struct Part {
        std::set<Label> labels;
        std::int64_t voxels = 0;
    };

    /// The number of each voxel's part.
    LabelVolume partsOf(const LabelLayers& labels);
    Label partWith(Label part, Label label);

    /// The first is the background.
    std::vector<Part> parts_{1};
    std::map<std::set<Label>, Label> numbers_;
    std::map<Label, Label> values_;
    std::vector<Region> regions_;
    Label ignoreValue_ = kNoLabel;
};

}  // namespace limn
