#include "core/session/folder_layout.h"

#include <algorithm>
#include <set>

#include "core/io/text.h"
#include "core/session/declared_labels.h"
#include "core/session/folder_cases.h"

namespace limn {
namespace {

namespace fs = std::filesystem;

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
