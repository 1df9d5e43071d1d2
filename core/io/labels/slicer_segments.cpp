#include "core/io/labels/slicer_segments.h"

#include <format>

#include "core/io/encoding.h"
#include "core/io/text.h"
#include "core/volume/overlap.h"

namespace limn {
namespace {

/// A layer, and a value in it.
using Place = std::pair<std::int64_t, Label>;

/// Labels with their value as id, in the file's order.
std::vector<std::pair<Place, LabelInfo>> listedSegments(const HeaderFields& fields, std::int64_t layers) {
    std::vector<std::pair<Place, LabelInfo>> segments;
    for (std::int64_t number = 0;; ++number) {
        const auto field = [&](std::string_view name) {
            const auto found = fields.find(std::format("Segment{}_{}", number, name));
            return found == fields.end() ? std::string_view() : std::string_view(found->second);
        };
        if (field("ID").empty() && field("Name").empty()) return segments;
        // Older files have a layer for each segment, which holds 1.
        const std::int64_t layer = parseWhole(field("Layer")).value_or(layers > 1 ? number : 0);
        const std::int64_t value = parseWhole(field("LabelValue")).value_or(1);
        if (value < 1 || value > kMaxLabel || layer < 0 || layer >= layers) continue;

        LabelInfo label = LabelInfo::standard(static_cast<Label>(value));
        if (!field("Name").empty()) label.name = toUtf8(field("Name"));
        if (const std::vector<double> rgb = parseNumbers(field("Color")); rgb.size() >= 3) {
            const auto part = [&](std::size_t i) {
                return static_cast<std::uint8_t>(std::lround(255 * std::clamp(rgb[i], 0.0, 1.0)));
            };
            label.colour = {part(0), part(1), part(2)};
        }
        segments.emplace_back(Place{layer, label.id}, label);
    }
}

}  // namespace

bool describesSegments(const HeaderFields& fields) {
    return fields.contains("Segment0_ID") || fields.contains("Segment0_Name");
}

ImportedLabels mergeSegments(const HeaderFields& fields, std::vector<LabelVolume> layers) {
    const auto listed = listedSegments(fields, std::ssize(layers));
    std::map<Place, Label> ids;
    for (const auto& [place, label] : listed) ids[place] = place.second;
    for (std::int64_t layer = 0; layer < std::ssize(layers); ++layer) {
        for (const auto& [value, extent] : layers[layer].census()) ids[{layer, value}] = value;
    }

    // The lowest layer keeps an id, and the others get new ones above all that are in use.
    Label highest = kNoLabel;
    for (const auto& [place, id] : ids) highest = std::max(highest, id);
    std::set<Label> taken;
    std::map<std::int64_t, std::map<Label, Label>> changes;
    std::vector<std::string> mapping;
    for (auto& [place, id] : ids) {
        if (taken.insert(id).second) continue;
        if (highest >= kMaxLabel)
            throw InputError("The layers repeat ids, and no higher ones are free", "Renumber the segments");
        changes[place.first][place.second] = id = ++highest;
        mapping.push_back(std::format("{} of layer {} → {}", place.second, place.first, id));
    }
    for (const auto& [layer, change] : changes) layers[layer] = renumbered(layers[layer], change);

    ImportedLabels imported;
    for (auto [place, label] : listed) {
        label.id = ids[place];
        imported.names.put(std::move(label));
    }
    if (!mapping.empty()) {
        imported.warnings.push_back(
            "Ids that repeat between layers were renumbered: " + joined(mapping, ", ") + ".");
    }
    // In older files, a layer for each segment says nothing of which belong together.
    const bool keepsLayers = fields.contains("Segment0_Layer") && layers.size() <= kMaxLayers;
    LabelSet wishes = imported.names;
    for (const auto& [place, id] : ids) {
        LabelInfo label = wishes.describe(id);
        label.layer = keepsLayers ? static_cast<int>(place.first) : 0;
        wishes.put(label);
        if (imported.names.contains(id)) imported.names.put(label);
    }
    LayerPacker packer(layers[0].size());
    for (const LabelVolume& layer : layers) packer.add(layer, wishes);
    imported.voxels = packer.layers();
    return imported;
}

HeaderFields segmentFields(const Census& labels, const LabelSet& names) {
    HeaderFields fields{{"Segmentation_ContainedRepresentationNames", "Binary labelmap|"},
                        {"Segmentation_MasterRepresentation", "Binary labelmap"},
                        {"Segmentation_SourceRepresentation", "Binary labelmap"},
                        {"Segmentation_ReferenceImageExtentOffset", "0 0 0"}};
    // Up to version 5.6, Slicer crops a layer to its first segment's extent.
    std::map<int, Box> extents;
    for (const auto& [id, extent] : labels) {
        Box& box = extents[names.describe(id).layer];
        box = box.united(extent.box);
    }
    int number = 0;
    for (const LabelInfo& label : names) {
        const auto put = [&](std::string_view name, std::string value) {
            fields[std::format("Segment{}_{}", number, name)] = std::move(value);
        };
        const auto [low, high] = extents[label.layer];
        put("ID", std::format("Segment_{}", label.id));
        put("Name", singleLine(label.name));
        put("NameAutoGenerated", "0");
        put("Color", std::format("{:.6g} {:.6g} {:.6g}", label.colour.red / 255.0, label.colour.green / 255.0,
                                 label.colour.blue / 255.0));
        put("ColorAutoGenerated", "0");
        put("LabelValue", std::to_string(label.id));
        put("Layer", std::to_string(label.layer));
        put("Extent",
            std::format("{} {} {} {} {} {}", low.x, high.x - 1, low.y, high.y - 1, low.z, high.z - 1));
        ++number;
    }
    return fields;
}

}  // namespace limn
