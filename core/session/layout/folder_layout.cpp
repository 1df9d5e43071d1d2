#include "core/session/layout/folder_layout.h"

#include <algorithm>
#include <format>
#include <iterator>
#include <utility>

#include "core/io/arrays/array_formats.h"
#include "core/io/folder_entries.h"
#include "core/io/image_names.h"
#include "core/io/label_table.h"
#include "core/io/labels/name_matching.h"
#include "core/io/study_folder.h"
#include "core/io/text.h"
#include "core/session/layout/corrections.h"
#include "core/session/layout/folder_search.h"

namespace limn {
namespace {

using FilesByCase = std::map<std::string, std::vector<ListedFile*>>;

FilesByCase withRole(ListedFiles& files, FileRole role) {
    FilesByCase cases;
    for (ListedFile& file : files) {
        if (file.role == role) cases[file.caseName].push_back(&file);
    }
    return cases;
}

void passOver(ListedFile& file, std::string why) {
    file.role = FileRole::PassedOver;
    file.why = std::move(why);
}

void nameChannels(FolderLayout& layout) {
    std::vector<std::string> names = layout.declared.channels;
    for (std::size_t i = 0; i < names.size(); ++i) {
        if (std::ranges::count(layout.declared.channels, names[i]) > 1)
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

/// Parts studies that merely have one name, such as a.nii and a.nrrd.
void makeNamesUnique(FolderLayout& layout) {
    for (const auto& [name, images] : withRole(layout.files, FileRole::Image)) {
        for (ListedFile* file : images) {
            if (images.size() == 1 ||
                (!file->name.empty() && std::ranges::count(images, file->name, &ListedFile::name) == 1))
                continue;
            // Made from its own path, so that it does not change as other cases come and go.
            file->caseName = file->path.lexically_relative(layout.folder).generic_string();
            std::ranges::replace_if(
                file->caseName, [](char letter) { return letter == '.' || letter == '/'; }, '_');
            layout.warnings.push_back(file->path.string() +
                                      ": Another study has the same name, so its labels are called " +
                                      file->caseName + ".");
        }
    }
}

/// The arrays that an image's own file says are labels, or names so and gives the image's size.
ListedFiles labelsWithin(const ListedFile& image, const std::stop_token& stop) try {
    const std::vector<ArrayEntry> arrays = arraysAt(image.path, stop);
    const auto sizeOf = [](const ArrayEntry& array) { return array.open()->header().geometry().size(); };
    ListedFiles found;
    for (const ArrayEntry& array : std::span(arrays).subspan(1)) {
        const std::filesystem::path path = image.path / array.name;
        if (!array.isLabels && !NameWords(path.filename().string()).nameLabels()) continue;
        found.push_back(array.isLabels || sizeOf(array) == sizeOf(arrays[0])
                            ? labelFile(image.caseName, path, NameWords(studyName(image.path)).own())
                            : ListedFile::passedOver(path, "they have another size than their image"));
    }
    return found;
} catch (const InputError&) {
    return {};  // opening it will say what is wrong
}

/// Files of their own come first.
void addLabelsWithinImages(ListedFiles& files, const std::stop_token& stop) {
    const FilesByCase labelled = withRole(files, FileRole::Labels);
    ListedFiles found;
    for (const ListedFile& file : files) {
        if (file.role == FileRole::Image && !labelled.contains(file.caseName) && isArrayPath(file.path))
            std::ranges::move(labelsWithin(file, stop), std::back_inserter(found));
    }
    std::ranges::move(found, std::back_inserter(files));
}

/// A label file may be a proposal by its header. And a lone "tumour_seg" is a plain map of labels,
/// unless other cases have a tumour among their masks.
void weighLoneLabelFiles(ListedFiles& files) {
    const FilesByCase cases = withRole(files, FileRole::Labels);
    std::set<std::string> structures;
    for (const auto& [name, labels] : cases) {
        for (const ListedFile* file : labels) {
            if (labels.size() > 1) structures.insert(nameKeyOf(file->name));
        }
    }
    for (const auto& [name, labels] : cases) {
        for (ListedFile* file : labels) {
            if (labels.size() <= 3 && makerOf(file->path) == MadeBy::Model) file->role = FileRole::Proposal;
        }
        ListedFile& lone = *labels[0];
        const std::string called = studyName(lone.path);
        if (labels.size() == 1 && NameWords(called).endInLabels() && !called.starts_with("sub-") &&
            !structures.contains(nameKeyOf(lone.name)))
            lone.name.clear();
    }
}

/// A case has one map of labels, or masks.
void passOverRivals(ListedFiles& files) {
    for (const auto& [name, labels] : withRole(files, FileRole::Labels)) {
        std::multiset<std::string> names;
        for (const ListedFile* file : labels) names.insert(lowered(file->name));
        const std::size_t maps = names.count("");
        for (ListedFile* file : labels) {
            if (maps > 1) passOver(*file, "their cases have several maps of labels");
            if (maps == 0 && names.count(lowered(file->name)) > 1)
                passOver(*file, "their cases have several masks of one structure");
            if (maps == 1 && !file->name.empty()) passOver(*file, "their cases have a map of all labels too");
        }
    }
}

/// Beside maps, whose ids may mean anything, masks get ids that those do not have.
void declareStructures(FolderLayout& layout, const FolderSearch& search) {
    constexpr Label kBeyondMaps = 1001;
    std::map<std::string, std::string> structures;
    bool anyMap = false;
    for (const CaseFiles& files : layout.cases) {
        anyMap = anyMap || search.hasFinal(files.name);
        for (const LabelFile& file : files.supplied) {
            anyMap = anyMap || file.structure.empty();
            if (files.supplied.size() > 1 && !search.hasFinal(files.name))
                structures.emplace(nameKeyOf(file.structure), singleLine(file.structure));
        }
    }
    LabelSet& labels = layout.declared.labels;
    for (const LabelInfo& label : labels) structures.erase(nameKeyOf(label.name));
    structures.erase("");
    if (anyMap && !structures.empty() && !isThere(layout.folder / ".limn/labels.json"))
        layout.warnings.emplace_back(
            "Some cases have maps of labels, and others masks. A map's ids are taken for the masks' "
            "structures only if it names them so.");
    for (Label id = anyMap ? kBeyondMaps : 1; const auto& entry : structures) {
        id = labels.freeIdFrom(id);
        labels.put({id, entry.second, defaultColour(id)});
    }
}

/// BIDS names a pipeline's labels in its dseg.tsv.
void declareFromBids(FolderLayout& layout) {
    const auto file = std::ranges::find(layout.files, FileRole::Labels, &ListedFile::role);
    if (file == layout.files.end() || !layout.declared.labels.empty() ||
        !studyName(file->path).ends_with("_dseg"))
        return;
    std::filesystem::path table = file->path.parent_path() / (studyName(file->path) + ".tsv");
    for (auto above = file->path.parent_path(); !isThere(table) && above != layout.folder.parent_path();
         above = above.parent_path())
        table = above / "dseg.tsv";
    try {
        if (isThere(table)) layout.declared.labels = readLabelTable(table);
    } catch (const InputError& error) {
        layout.warnings.emplace_back(error.what());
    }
}

/// From the files.
void makeCases(FolderLayout& layout) {
    passOverRivals(layout.files);
    std::map<std::string, std::size_t> places;
    for (ListedFile& file : layout.files) {
        if (file.role != FileRole::Image) continue;
        if (file.caseName.empty() || file.caseName.starts_with('.') ||
            file.caseName.find('/') != std::string::npos) {
            passOver(file, "a case's name must not be empty, start with a dot, or have a slash");
        } else if (const auto [place, isNew] = places.emplace(file.caseName, layout.cases.size()); isNew) {
            layout.cases.push_back({file.caseName, file.path, file.name});
        } else if (std::vector<ImageSource>& images = layout.cases[place->second].images;
                   images.size() + 1 < kMaxImages) {
            images.push_back({file.path, file.name});
        } else {
            passOver(file, std::format("a case holds at most {} images", kMaxImages));
        }
    }
    for (ListedFile& file : layout.files) {
        if (file.role != FileRole::Labels && file.role != FileRole::Proposal) continue;
        if (!places.contains(file.caseName)) {
            passOver(file, "their cases have no image");
        } else if (CaseFiles& files = layout.cases[places[file.caseName]]; file.role == FileRole::Labels) {
            files.supplied.push_back({file.path, file.name});
        } else if (files.proposal.empty()) {
            files.proposal = file.path;
        } else {
            passOver(file, "their cases have another proposal");
        }
    }
    for (CaseFiles& files : layout.cases) {
        if (files.images.empty() && !isChannelWord(files.imageName)) files.imageName.clear();
    }
}

}  // namespace

FolderLayout FolderLayout::read(const std::filesystem::path& folder, const Progress& progress) {
    std::error_code cause;
    FolderLayout layout{std::filesystem::canonical(folder, cause)};
    if (cause) throw InputError(folder, cause.message(), "Check the name and its permissions");
    FolderSearch search(layout.folder, progress);
    ListedFiles& files = layout.files = dataSetFiles(search);
    layout.isDataSet = !files.empty();
    if (files.empty()) files = bidsFiles(search);
    if (files.empty()) files = looseFiles(search);
    addLabelsWithinImages(files, progress.stop);
    weighLoneLabelFiles(files);
    if (files.empty() || files[0].path != layout.folder)
        std::ranges::move(unlistedFiles(search, files), std::back_inserter(files));
    makeNamesUnique(layout);
    applyCorrections(layout.folder, files);
    makeCases(layout);
    layout.declared = DeclaredLabels::of(layout.folder);
    std::ranges::move(std::exchange(layout.declared.warnings, {}), std::back_inserter(layout.warnings));
    declareFromBids(layout);
    declareStructures(layout, search);
    nameChannels(layout);
    return layout;
}

void FolderLayout::requireCasesIfVolumes() const {
    if (!cases.empty() || files.empty()) return;
    throw InputError(
        folder,
        "Its volumes, such as " + storedPath(files[0].path, folder) + ", make up no case of this folder",
        "Give the folder that holds the images themselves, or a folder for each patient");
}

bool FolderLayout::needsLook() const {
    if (isThere(folder / ".limn")) return false;
    return !passedOver().empty() || (!isDataSet && files.size() > cases.size());
}

Warnings FolderLayout::passedOver() const {
    std::map<std::string, std::vector<std::string>> byReason;
    for (const ListedFile& file : files) {
        if (file.role == FileRole::PassedOver)
            byReason[file.why].push_back(singleLine(storedPath(file.path, folder)));
    }
    Warnings sentences;
    for (const auto& [why, names] : byReason)
        sentences.push_back("These files are passed over, as " + why + ": " + someOf(names) + ".");
    return sentences;
}

void FolderLayout::checkCorrections(const ListedFiles& chosen) const {
    FolderLayout layout{folder, chosen};
    makeCases(layout);
    for (std::size_t i = 0; i < chosen.size(); ++i) {
        if (layout.files[i].role != chosen[i].role)
            throw InputError(storedPath(chosen[i].path, folder),
                             "Such files cannot be used, as " + layout.files[i].why,
                             "Give it another case, role or name");
    }
    if (layout.cases.empty()) throw InputError("No file is an image", "Make at least one an image");
    std::set<std::string> kept;
    for (const CaseFiles& one : layout.cases) kept.insert(one.name);
    const Progress none;
    const FolderSearch search(folder, none);
    for (const CaseFiles& one : cases) {
        if (search.hasWork(one.name) && !kept.contains(one.name))
            throw InputError(
                "There are labels or work under the name " + one.name + ", which would belong to no case",
                "Keep that name for at least one image");
    }
}

}  // namespace limn
