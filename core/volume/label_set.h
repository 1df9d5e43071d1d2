#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "core/volume/label.h"

namespace limn {

struct Colour {
    std::uint8_t red = 0, green = 0, blue = 0;

    bool operator==(const Colour&) const = default;
};

/// Depends on the id alone. The first eight stay distinct with the common kinds of colour blindness.
Colour defaultColour(Label id);

inline constexpr int kMaxLayers = 64;

struct LabelInfo {
    Label id = kNoLabel;
    /// UTF-8.
    std::string name;
    Colour colour;
    bool visible = true;
    bool locked = false;
    /// From 0. Labels of one layer share no voxel, and those of different layers may.
    int layer = 0;
    /// The name of the image that it is found in. Any other text stands for the case's first image.
    std::string evidence;

    /// "Label 3", in its default colour.
    static LabelInfo standard(Label id);

    bool operator==(const LabelInfo&) const = default;
};

/// What a study's labels are called and how they look, in the order that the user lists them.
class LabelSet {
public:
    auto begin() const { return labels_.begin(); }
    auto end() const { return labels_.end(); }
    std::size_t size() const { return labels_.size(); }
    bool empty() const { return labels_.empty(); }

    /// Null if there is none. Valid until the set changes.
    const LabelInfo* find(Label id) const;
    bool contains(Label id) const { return find(id) != nullptr; }
    /// The label, or the standard one of that id.
    LabelInfo describe(Label id) const;
    std::set<Label> locked() const;

    /// One more than the highest layer that has a label; at least 1.
    int layerCount() const;
    /// The lowest layer that has no label. Throws InputError if there is none.
    int freeLayer() const;

    /// The lowest id that is not in the set. Throws InputError if all are.
    Label freeId() const;

    /// Replaces the label of that id, or appends it. Throws std::invalid_argument unless the id is 1 to
    /// kMaxLabel, and the layer below kMaxLayers.
    void put(LabelInfo label);
    /// The same, but a label of that id keeps its lock, its layer and its evidence.
    void putName(LabelInfo label);
    /// Appends the standard label, unless the id is in the set.
    void ensure(Label id);
    void remove(Label id);

    bool operator==(const LabelSet&) const = default;

private:
    std::vector<LabelInfo> labels_;
    /// Of each id in `labels_`.
    std::map<Label, std::size_t> places_;
};

}  // namespace limn
