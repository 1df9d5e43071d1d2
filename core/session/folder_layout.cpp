#include "core/session/folder_layout.h"

#include <algorithm>
#include <fstream>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "core/io/study_folder.h"

namespace limn {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

/// In nnU-Net, what follows a case's name in that of its first channel.
constexpr std::string_view kFirstChannel = "_0000";

bool isFolder(const fs::path& path) {
    std::error_code cause;
    return fs::is_directory(path, cause);
}

/// A data set's images or labels: none if the folder is missing or has none.
std::vector<fs::path> volumesIn(const fs::path& folder, const Progress& progress) {
    std::error_code cause;
    if (!isFolder(folder) || fs::is_empty(folder, cause)) return {};
    std::vector<fs::path> found = findStudies(folder, progress);
    std::erase(found, folder);
    return found;
}

bool hasChannelNumber(std::string_view name) {
    const std::size_t digits = kFirstChannel.size() - 1;
    return name.size() > kFirstChannel.size() &&
           name.find_last_not_of("0123456789") == name.size() - digits - 1 &&
           name[name.size() - digits - 1] == '_';
}

std::vector<CaseFiles> dataSetCases(const fs::path& folder, const Progress& progress) {
    std::map<std::string, fs::path> labels;
    std::vector<CaseFiles> cases;
    for (const std::string part : {"Tr", "Ts"}) {
        for (const fs::path& file : volumesIn(folder / ("labels" + part), progress))
            labels[studyName(file)] = file;
        for (const fs::path& file : volumesIn(folder / ("images" + part), progress))
            cases.push_back({studyName(file), file});
    }
    const auto isChannel = [&](const CaseFiles& files) {
        return hasChannelNumber(files.name) && !labels.contains(files.name);
    };
    const auto isFirstChannel = [](const CaseFiles& files) { return files.name.ends_with(kFirstChannel); };
    if (std::ranges::all_of(cases, isChannel) && std::ranges::any_of(cases, isFirstChannel)) {
        std::erase_if(cases, std::not_fn(isFirstChannel));
        for (CaseFiles& files : cases) files.name.resize(files.name.size() - kFirstChannel.size());
    }
    for (CaseFiles& files : cases) {
        if (const auto found = labels.find(files.name); found != labels.end())
            files.suppliedLabels = found->second;
    }
    return cases;
}

/// An id may be a number or a string of one. The background and nnU-Net's regions are left out.
void declare(std::map<Label, std::string>& names, const Json& id, const Json& name) {
    const Json number = id.is_string() ? Json::parse(id.get<std::string>(), nullptr, false) : id;
    if (number.is_number_integer() && number >= 1 && number <= kMaxLabel && name.is_string()) {
        names.try_emplace(number.get<Label>(), name);
    }
}

void declareFromDataSet(std::map<Label, std::string>& names, const Json& json) {
    const Json labels = json.value("labels", Json::object());
    for (const auto& [key, value] : labels.items()) {
        declare(names, key, value);  // the Decathlon's way round
        declare(names, value, key);  // nnU-Net's
    }
}

void declareFromDatastore(std::map<Label, std::string>& names, const Json& json) {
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
            declareFrom(names, Json::parse(stream));
        } catch (const std::exception&) {
            layout.warnings.push_back(
                (layout.folder / name).string() +
                ": The label names cannot be read from it. Mend the file, or name the labels here.");
        }
    }
    for (const auto& [id, name] : names) layout.declaredLabels.put({id, name, defaultColour(id)});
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
    if (!layout.isDataSet) {
        for (const fs::path& study : findStudies(layout.folder, progress))
            layout.cases.push_back({studyName(study), study});
    }
    makeNamesUnique(layout);
    readDeclaredLabels(layout);
    return layout;
}

}  // namespace limn
