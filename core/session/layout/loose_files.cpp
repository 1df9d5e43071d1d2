#include <algorithm>
#include <iterator>
#include <optional>
#include <span>

#include "core/io/folder_entries.h"
#include "core/io/image_names.h"
#include "core/io/label_files.h"
#include "core/io/study_folder.h"
#include "core/io/text.h"
#include "core/session/layout/folder_search.h"
#include "core/volume/case_image.h"

namespace limn {
namespace {

using Words = std::vector<std::string>;

/// Finds the case that a file is named after.
class CaseFinder {
public:
    void add(const std::string& caseName) {
        Words words = NameWords(caseName).own();
        exact_[words].insert(caseName);
        if (words.empty() || !ChannelName::of(caseName)) return;
        words.pop_back();
        withoutChannel_[words].insert(caseName);
    }

    /// Those that have most of the first words, but no more than `most`; and those words.
    std::pair<std::set<std::string>, Words> find(const Words& words, std::size_t most) const {
        for (std::size_t count = std::min(most, words.size()) + 1; count-- > 0;) {
            const Words start(words.begin(), words.begin() + static_cast<std::ptrdiff_t>(count));
            if (count == 0 && exact_.size() > 1) break;
            for (const auto* cases : {&exact_, &withoutChannel_}) {
                const auto found = cases->find(start);
                if (found != cases->end()) return {found->second, start};
            }
        }
        return {};
    }

private:
    std::map<Words, std::set<std::string>> exact_, withoutChannel_;
};

/// Each by itself, unless most names give a channel, and some patient has several images.
ListedFiles groupedByPatient(const FolderSearch& search, const std::vector<std::filesystem::path>& studies) {
    ListedFiles apart, grouped;
    std::map<std::string, std::vector<std::filesystem::path>> patients;
    std::set<std::string> numbers;
    bool mayGroup = true;
    for (const auto& study : studies) {
        const std::string name = studyName(study);
        const std::optional<ChannelName> parts = ChannelName::of(name);
        apart.push_back({study, name, FileRole::Image, parts && !parts->isNumber() ? parts->channel : ""});
        if (!parts) {
            grouped.push_back(apart.back());
            continue;
        }
        // In "case_0000" and "case_0001", the numbers are likelier to be the cases'.
        mayGroup = mayGroup && !search.hasWork(name) &&
                   (!parts->isNumber() || parts->stem.find_first_of("0123456789") != std::string::npos);
        if (parts->isNumber()) numbers.insert(parts->channel);
        patients[parts->stem].push_back(study);
    }
    const auto isPatient = [&](const ListedFile& file) { return patients.contains(file.caseName); };
    if (!mayGroup || 2 * grouped.size() >= studies.size() ||
        patients.size() + grouped.size() == studies.size() || std::ranges::any_of(grouped, isPatient))
        return apart;
    for (const auto& [stem, images] : patients) {
        const ListedFiles own = imageFiles(stem.empty() ? studyName(search.folder) : stem, images);
        if (own.size() > kMaxImages ||
            (!numbers.empty() && (own.size() != numbers.size() || own[0].name != "0000")))
            return apart;
        grouped.insert(grouped.end(), own.begin(), own.end());
    }
    return grouped;
}

/// Moves the files that hold labels out of the studies. A name must say so, or extend an image's.
std::vector<std::filesystem::path> takeLabelFiles(std::vector<std::filesystem::path>& studies,
                                                  FolderSearch& search) {
    CaseFinder finder;
    std::map<std::string, std::filesystem::path> images;
    for (const auto& study : studies) {
        if (NameWords(studyName(study)).nameLabels()) continue;
        finder.add(studyName(study));
        images[studyName(study)] = study;
    }
    const auto isStudy = [&](const std::filesystem::path& file) {
        const std::string name = studyName(file);
        const NameWords words(name);
        const Words own = words.own();
        if (search.hasWork(name)) return true;
        if (words.nameLabels())
            return finder.find(own, own.size()).first.empty() && !search.holdsLabels(file, name);
        if (own.empty() || ChannelName::of(name) || parseWhole(own.back())) return true;
        const auto [namesakes, start] = finder.find(own, own.size() - 1);
        if (namesakes.empty() || namesakes.contains(name)) return true;
        return !search.holdsLabels(file, joined({own.begin() + std::ssize(start), own.end()}, " ")) ||
               search.holdsLabels(images.at(*namesakes.begin()), "*image");
    };
    std::vector<std::filesystem::path> kept, labels;
    std::ranges::partition_copy(studies, std::back_inserter(kept), std::back_inserter(labels), isStudy);
    if (kept.empty()) return {};
    studies = std::move(kept);
    return labels;
}

/// A folder among the candidates holds one case's masks.
void addLabels(ListedFiles& files, const std::vector<std::filesystem::path>& candidates) {
    CaseFinder finder;
    for (const ListedFile& file : files) {
        if (file.role == FileRole::Image) finder.add(file.caseName);
    }
    for (const auto& candidate : candidates) {
        const Words words = NameWords(studyName(candidate)).own();
        const auto [namesakes, start] = finder.find(words, words.size());
        const std::string name = namesakes.size() == 1 ? *namesakes.begin() : "";
        // "p1_2_seg" belongs to a case p1_2, which is missing, and not to p1.
        if (name.empty() || (start.size() < words.size() && parseWhole(words[start.size()]))) {
            files.push_back(ListedFile::passedOver(candidate, "no one case has their name"));
        } else if (!isFolder(candidate) || !sliceFilesIn(candidate).empty()) {
            files.push_back(labelFile(name, candidate, start));
        } else {
            const FileRole role = labelFile(name, candidate, start).role;
            for (const auto& mask : labelFilesIn(candidate)) {
                files.push_back(labelFile(name, mask, start));
                if (files.back().role == FileRole::Labels) files.back().role = role;
            }
        }
    }
}

/// Such as masks/ or predictions/, and not a patient's "gt_01".
bool isFolderOfLabels(const std::filesystem::path& folder, const FolderSearch& search) {
    const NameWords words(folder.filename().string());
    return words.nameLabels() && words.own().empty() && !search.hasWork(folder.filename().string());
}

/// Such as a_masks/. The voxels must agree with the name, which a patient's folder may have too.
bool holdsOneCasesLabels(const std::filesystem::path& folder, FolderSearch& search) try {
    const std::string name = studyName(folder);
    if (!NameWords(name).nameLabels() || search.hasWork(name)) return false;
    if (!sliceFilesIn(folder).empty()) return contentOf(folder, search.progress.stop) == FileContent::Labels;
    const std::vector<std::filesystem::path> masks = labelFilesIn(folder);
    return !masks.empty() && std::ranges::all_of(masks, [&](const std::filesystem::path& mask) {
        return search.holdsLabels(mask, "*/" + studyName(mask));
    });
} catch (const InputError&) {
    return false;
}

bool isFolderOfImages(const std::filesystem::path& folder, const FolderSearch& search) {
    const NameWords words(folder.filename().string());
    return words.nameImage() && words.all.size() == 1 && !search.hasWork(words.all[0]) &&
           !studiesIn(folder, {search.progress.stop}).empty();
}

/// What one folder among the studies holds. Beside loose studies, a folder of several images is likelier to
/// hold exports than a patient.
ListedFiles filesOfFolder(FolderSearch& search, const std::filesystem::path& folder, bool isStudy,
                          bool anyLoose) {
    if (isStudy && !sliceFilesIn(folder).empty()) return {{folder, studyName(folder)}};
    if (isStudy && holdsDicomImages(folder, search.progress.stop)) return dicomPatientFiles(search, folder);
    const std::string name = studyName(folder), low = lowered(name);
    const bool isPart = !search.hasWork(name) && (low == "train" || low == "training" || low == "test" ||
                                                  low == "val" || low == "validation");
    if (!isStudy && (anyLoose || isPart || isThere(folder / "dataset.json") || isThere(folder / ".limn")))
        return {};
    ListedFiles files = patientFiles(search, folder, name);
    if (!files.empty()) return files;
    // A folder for each of the patient's studies.
    std::error_code unreadable;
    for (const auto& inner : std::filesystem::directory_iterator(folder, unreadable)) {
        const NameWords words(inner.path().filename().string());
        if (isFolder(inner) && !words.own().empty())
            std::ranges::move(patientFiles(search, inner, name + '_' + studyName(inner)),
                              std::back_inserter(files));
    }
    return files;
}

}  // namespace

ListedFiles looseFiles(FolderSearch& search) {
    std::vector<std::filesystem::path> studies = findStudies(search.folder, search.progress), folders, labels;
    if (studies == std::vector{search.folder}) return {{search.folder, studyName(search.folder)}};
    for (const auto& folder : entriesOf(search.folder).folders) {
        if (folder.filename() == "labels" || isFolderOfLabels(folder, search)) {
            std::ranges::move(labelFilesIn(folder), std::back_inserter(labels));
            if (folder.filename() != "labels")
                std::ranges::move(entriesOf(folder).folders, std::back_inserter(labels));
        } else if (isFolderOfImages(folder, search)) {
            std::ranges::move(studiesIn(folder, {search.progress.stop}), std::back_inserter(studies));
            std::ranges::move(entriesOf(folder).folders, std::back_inserter(folders));
        } else {
            folders.push_back(folder);
        }
    }
    const std::set<std::filesystem::path> found(studies.begin(), studies.end());
    std::erase_if(studies, isFolder);
    std::ranges::move(takeLabelFiles(studies, search), std::back_inserter(labels));
    std::ranges::copy_if(labelFilesIn(search.folder), std::back_inserter(labels), std::not_fn(isStudyFile));

    ListedFiles files = groupedByPatient(search, studies);
    const auto ofLabels = std::ranges::stable_partition(
        folders, [&](const std::filesystem::path& folder) { return !holdsOneCasesLabels(folder, search); });
    // With nothing else there, they are the images.
    if (!files.empty() || ofLabels.size() < folders.size()) {
        labels.insert(labels.end(), ofLabels.begin(), ofLabels.end());
        folders.erase(ofLabels.begin(), ofLabels.end());
    }
    for (const auto& folder : folders) {
        throwIfStopped(search.progress.stop);
        std::ranges::move(filesOfFolder(search, folder, found.contains(folder), !studies.empty()),
                          std::back_inserter(files));
    }
    addLabels(files, labels);
    std::ranges::stable_sort(files, naturalLess, &ListedFile::caseName);
    return files;
}

}  // namespace limn
