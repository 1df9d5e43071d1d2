#include "core/session/folder_layout.h"

#include <algorithm>
#include <fstream>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "core/io/text.h"
#include "core/session/folder_cases.h"

namespace limn {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

/// An id may be a number or a string of one. The background is left out.
void declare(std::map<Label, std::string>& names, const Json& id, const Json& name) {
    const Json number = id.is_string() ? Json::parse(id.get<std::string>(), nullptr, false) : id;
    if (number.is_number_integer() && number >= 1 && number <= kMaxLabel && name.is_string()) {
        names.try_emplace(number.get<Label>(), name);
    }
}

/// Each region takes as its id the value that nnU-Net writes for it.
bool declareRegions(FolderLayout& layout, std::map<Label, std::string>& names, const Json& json) {
    Json labels = json.value("labels", Json::object());
    if (std::ranges::none_of(labels,
                             [](const Json& values) { return values.is_array() && values.size() > 1; }))
        return false;
    const Json ignored = labels.value("ignore", Json());
    labels.erase("background");
    labels.erase("ignore");
    const Json order = json.value("regions_class_order", Json::array());
    std::map<Label, std::string> found;
    Regions regions;
    for (std::size_t i = 0; const auto& [name, values] : labels.items()) {
        if (i == order.size()) break;
        declare(found, order.at(i), name);
        regions[order.at(i++).get<Label>()] =
            (values.is_array() ? values : Json::array({values})).get<std::set<Label>>();
    }
    if (found.size() != labels.size() ||
        std::ranges::any_of(regions, [](const auto& region) { return region.second.contains(kNoLabel); })) {
        layout.warnings.push_back(
            (layout.folder / "dataset.json").string() +
            ": Its regions are not used, and labels open with their plain values. Give each "
            "region a value of its own in regions_class_order.");
        return false;
    }
    names = std::move(found);
    declare(names, ignored, "ignore");
    layout.regions = std::move(regions);
    return true;
}

void declareFromDataSet(FolderLayout& layout, std::map<Label, std::string>& names, const Json& json) {
    const Json channels = json.value("channel_names", json.value("modality", Json::object()));
    for (std::size_t i = 0; channels.contains(std::to_string(i)); ++i)
        layout.declaredChannels.push_back(singleLine(channels.at(std::to_string(i)).get<std::string>()));
    if (declareRegions(layout, names, json)) return;
    const Json labels = json.value("labels", Json::object());
    for (const auto& [key, value] : labels.items()) {
        declare(names, key, value);  // the Decathlon's way round
        declare(names, value, key);  // nnU-Net's
    }
}

void declareFromDatastore(FolderLayout& /*layout*/, std::map<Label, std::string>& names, const Json& json) {
    const Json::json_pointer list("/labels/final/info/label_info");
    for (const Json& object : json.value("objects", Json::object())) {
        if (!object.contains(list)) continue;
        for (const Json& label : object.at(list))
            declare(names, label.value("idx", Json()), label.value("name", Json()));
    }
}

void readDeclaredLabels(FolderLayout& layout) {
    std::map<Label, std::string> names;
    for (const auto& [name, declareFrom] : {std::pair{"dataset.json", &declareFromDataSet},
                                            std::pair{"datastore_v2.json", &declareFromDatastore}}) {
        std::ifstream stream(layout.folder / name);
        if (!stream) continue;
        try {
            declareFrom(layout, names, Json::parse(stream));
        } catch (const std::exception&) {
            layout.warnings.push_back(
                (layout.folder / name).string() +
                ": The label names cannot be read from it. Mend the file, or name the labels here.");
        }
    }
    for (const auto& [id, name] : names) layout.declaredLabels.put({id, name, defaultColour(id)});
    spreadOverLayers(layout.declaredLabels, layout.regions);
}

void nameChannels(FolderLayout& layout) {
    std::vector<std::string> names = layout.declaredChannels;
    for (std::size_t i = 0; i < names.size(); ++i) {
        if (std::ranges::count(layout.declaredChannels, names[i]) > 1)
            names[i] += ' ' + std::to_string(i + 1);
    }
    for (CaseFiles& files : layout.cases) {
        if (files.images.empty() && files.imageName.empty()) files.frameNames = names;
        const auto rename = [&](std::string& name) {
            const std::int64_t number = parseWhole(name).value_or(-1);
            if (number >= 0 && number < std::ssize(names)) name = names[number];
        };
        rename(files.imageName);
        for (ImageSource& image : files.images) rename(image.name);
    }
}

void makeNamesUnique(FolderLayout& layout) {
    std::multiset<std::string> names;
    for (const CaseFiles& files : layout.cases) names.insert(files.name);
    for (CaseFiles& files : layout.cases) {
        if (names.count(files.name) == 1) continue;
        // Made from its own path, so that it does not change as other cases come and go.
        files.name = files.study.lexically_relative(layout.folder).generic_string();
        std::ranges::replace_if(files.name, [](char letter) { return letter == '.' || letter == '/'; }, '_');
        layout.warnings.push_back(files.study.string() +
                                  ": Another study has the same name, so its labels are called " +
                                  files.name + ".");
    }
}

}  // namespace

FolderLayout FolderLayout::read(const fs::path& folder, const Progress& progress) {
    std::error_code cause;
    FolderLayout layout{fs::canonical(folder, cause)};
    if (cause) throw InputError(folder, cause.message(), "Check the name and its permissions");
    layout.cases = dataSetCases(layout.folder, progress);
    layout.isDataSet = !layout.cases.empty();
    if (!layout.isDataSet) layout.cases = looseCases(layout.folder, progress);
    makeNamesUnique(layout);
    readDeclaredLabels(layout);
    nameChannels(layout);
    return layout;
}

}  // namespace limn
