#include "core/io/declared_labels.h"

#include <algorithm>

#include "core/io/byte_stream.h"
#include "core/io/json.h"
#include "core/io/labels/name_matching.h"
#include "core/io/text.h"
#include "core/volume/overlap.h"

namespace limn {
namespace {

using Json = nlohmann::json;

struct Declared {
    void declare(const Json& id, const std::string& name) try {
        if (const Label label = idOf(id, name); label != kNoLabel) names.try_emplace(label, singleLine(name));
    } catch (const std::out_of_range& error) {
        unusable.insert(error.what());
    }

    static std::optional<std::int64_t> wholeOf(const Json& id) {
        return id.is_string() || id.is_number()
                   ? parseWhole(id.is_string() ? id.get<std::string>() : id.dump())
                   : std::nullopt;
    }
    /// It may be written as 1, 1.0 or "1".
    static Label idOf(const Json& id, const std::string& name) {
        const std::int64_t number = wholeOf(id).value_or(-1);
        if (number < 0 || number > kMaxLabel)
            throw std::out_of_range(singleLine(name.substr(0, 64)) + " has the id " +
                                    singleLine(id.dump().substr(0, 32)));
        return static_cast<Label>(number);
    }

    std::map<Label, std::string> names;
    Regions regions;
    std::vector<std::string> channels;
    std::map<Label, Label> originalIds;
    std::map<std::string, LabelSet> finalNames;
    std::set<std::string> unusable;
    Warnings warnings;
};

/// In any letter case. Null if there is none.
const Json& entryOf(const Json& object, std::string_view key) {
    static const Json kNone;
    for (const auto& [name, value] : object.items()) {
        if (lowered(trimmed(name)) == key) return value;
    }
    return kNone;
}

/// The names of the labels as the file lists them, which is the order of regions_class_order.
std::vector<std::string> listedNames(const std::string& text, const Json& labels) {
    std::vector<std::string> names;
    std::string section;
    const auto note = [&](int depth, Json::parse_event_t event, const Json& key) {
        if (event != Json::parse_event_t::key) return true;
        if (depth == 1) section = lowered(trimmed(key.get<std::string>()));
        if (depth == 2 && section == "labels" && labels.contains(key)) names.push_back(key);
        return depth == 1 && section == "labels";
    };
    std::ignore = Json::parse(text, note, true, true);
    return names;
}

/// Each region takes as its id the value that nnU-Net writes for it.
void declareRegions(Declared& declared, const Json& labels, const Json& order,
                    const std::vector<std::string>& names) {
    Declared found;
    std::size_t count = 0;
    for (const std::string& name : names) {
        if (name == "background" || name == "ignore" || count++ >= order.size()) continue;
        found.declare(order.at(count - 1), name);
        std::set<Label>& values = found.regions[Declared::idOf(order.at(count - 1), name)];
        for (const Json& value : labels.at(name)) values.insert(Declared::idOf(value, name));
        if (values.contains(kNoLabel)) found.names.clear();
    }
    if (found.names.size() != count) {
        declared.warnings.emplace_back(
            "Its regions are not used, and labels open with their plain values. Give each region a value of "
            "its own in regions_class_order.");
        return;
    }
    declared.names = std::move(found.names);
    declared.regions = std::move(found.regions);
}

void declareFromDataSet(Declared& declared, const std::string& text) {
    const Json json = parseJson(text);
    const Json& channels =
        entryOf(json, entryOf(json, "channel_names").is_null() ? "modality" : "channel_names");
    std::map<std::int64_t, std::string> numbered;
    for (const auto& [key, name] : channels.items())
        numbered[parseWhole(key).value_or(-1)] = singleLine(name.get<std::string>());
    while (numbered.contains(std::ssize(declared.channels)))
        declared.channels.push_back(numbered[std::ssize(declared.channels)]);

    for (const auto& [value, id] : entryOf(json, "original_label_ids").items())
        declared.originalIds[Declared::idOf(value, "original_label_ids")] =
            Declared::idOf(id, "original_label_ids");

    const Json& labels = entryOf(json, "labels");
    if (std::ranges::any_of(labels,
                            [](const Json& values) { return values.is_array() && values.size() > 1; }))
        declareRegions(declared, labels, entryOf(json, "regions_class_order"), listedNames(text, labels));
    for (const auto& [key, value] : labels.items()) {
        if (!declared.regions.empty() && key != "ignore") continue;
        if (value.is_string() && !Declared::wholeOf(value) && Declared::wholeOf(key)) {
            declared.declare(key, value);  // the Decathlon's way round
        } else if (!value.is_array() || value.size() == 1) {
            declared.declare(value.is_array() ? value[0] : value, key);
        }
    }
}

void declareFromDatastore(Declared& declared, const std::string& text) {
    const Json json = parseJson(text);
    const Json::json_pointer list("/labels/final/info/label_info");
    std::set<std::string> known;
    for (const auto& entry : declared.names) known.insert(nameKeyOf(entry.second));
    std::vector<std::string> displaced;
    for (const auto& [name, object] : entryOf(json, "objects").items()) {
        if (!object.contains(list)) continue;
        Declared own;
        for (const Json& label : object.at(list)) {
            if (label.contains("idx") && label.contains("name"))
                own.declare(label.at("idx"), label.at("name"));
        }
        declared.unusable.merge(own.unusable);
        for (const auto& [id, called] : own.names) {
            declared.finalNames[name].put({id, called, defaultColour(id)});
            if (known.insert(nameKeyOf(called)).second && !declared.names.try_emplace(id, called).second)
                displaced.push_back(called);
        }
    }
    for (const std::string& name : displaced) declared.declare(declared.names.rbegin()->first + 1, name);
}

}  // namespace

DeclaredLabels DeclaredLabels::of(const std::filesystem::path& folder) {
    Declared declared;
    Warnings warnings;
    for (const auto& [name, declareFrom] : {std::pair{"dataset.json", &declareFromDataSet},
                                            std::pair{"datastore_v2.json", &declareFromDatastore}}) {
        const std::filesystem::path file = folder / name;
        if (std::error_code error; !std::filesystem::exists(file, error)) continue;
        try {
            declareFrom(declared, readText(file));
        } catch (const std::exception& error) {
            declared.warnings.push_back(std::string("The label names cannot all be read from it (") +
                                        singleLine(error.what()) +
                                        "). Mend the file, or name the labels here.");
        }
        if (const auto unusable = std::exchange(declared.unusable, {}); !unusable.empty())
            declared.warnings.push_back(
                "These names are not used: " + someOf({unusable.begin(), unusable.end()}) +
                ". Give each a whole number.");
        for (const std::string& warning : std::exchange(declared.warnings, {}))
            warnings.push_back(file.string() + ": " + warning);
    }
    LabelSet labels;
    for (const auto& [id, name] : declared.names) labels.put({id, name, defaultColour(id)});
    spreadOverLayers(labels, declared.regions);
    return {std::move(labels),
            std::move(declared.regions),
            std::move(declared.channels),
            std::move(declared.originalIds),
            std::move(declared.finalNames),
            std::move(warnings)};
}

void DeclaredLabels::decode(ImportedLabels& read) const {
    if (!read.names.empty() || labels.empty()) return;
    if (!regions.empty())
        read.rewrite([&](const LabelLayers& voxels) { return expandRegions(voxels[0], regions, labels); });
    std::map<Label, Label> ids = originalIds;
    std::erase_if(ids,
                  [](const auto& entry) { return entry.first == entry.second || entry.second == kNoLabel; });
    for (const auto& entry : ids.empty() ? Census() : censusOf(read.frames())) {
        if (originalIds.contains(entry.first)) continue;
        read.warnings.push_back("It holds the value " + std::to_string(entry.first) +
                                ", which dataset.json lacks, so its values are taken as they are.");
        return;
    }
    for (LabelInfo label : labels) {
        if (const auto found = ids.find(label.id); found != ids.end()) label.id = found->second;
        label.colour = defaultColour(label.id);
        read.names.put(std::move(label));
    }
    if (!ids.empty()) read.rewrite([&](const LabelLayers& voxels) { return renumbered(voxels, ids); });
}

}  // namespace limn
