#include "core/session/layout/folder_search.h"

#include <algorithm>

#include "core/io/folder_entries.h"
#include "core/io/label_files.h"
#include "core/io/study_folder.h"
#include "core/io/text.h"
#include "core/session/layout/readers.h"

namespace limn {
namespace {

namespace fs = std::filesystem;

bool isVolumeOrSegmentation(const fs::path& file) {
    return isStudyFile(file) || lowered(file.filename().string()).ends_with(".seg.nrrd");
}

}  // namespace

FolderSearch::FolderSearch(fs::path root, const Progress& reporter)
    : folder(std::move(root)), progress(reporter) {
    std::vector<fs::path> stores{Reader().finalFolder(), "labels/original", Reader().workFolder()};
    for (const Reader& reader : readersOf(folder))
        stores.insert(stores.end(), {reader.finalFolder(), reader.workFolder()});
    for (const fs::path& inner : stores) {
        if (!isFolder(folder / inner)) continue;
        for (const fs::path& file : entriesOf(folder / inner).files) {
            withWork_.insert({studyName(file), file.stem().string()});
            if (inner == stores.front()) withFinal_.insert(studyName(file));
            if (file.extension() == ".json") withWork_.insert(file.stem().stem().string());
        }
    }
}

bool FolderSearch::holdsLabels(const fs::path& file, const std::string& kind) {
    if (const auto found = probed_.find(kind); found != probed_.end()) return found->second;
    const FileContent content = contentOf(file, progress.stop);
    if (content == FileContent::Other) return !isFolder(file);
    return probed_.emplace(kind, content == FileContent::Labels).first->second;
}

std::vector<fs::path> studiesIn(const fs::path& folder, const Progress& progress) {
    std::error_code cause;
    if (!isFolder(folder) || fs::is_empty(folder, cause)) return {};
    std::vector<fs::path> found = findStudies(folder, progress);
    std::erase(found, folder);
    return found;
}

std::vector<fs::path> labelFilesIn(const fs::path& folder) {
    std::vector<fs::path> files = isFolder(folder) ? entriesOf(folder).files : std::vector<fs::path>();
    std::erase_if(files, [](const fs::path& file) {
        return !isVolumeOrSegmentation(file) && lowered(file.extension().string()) != ".dcm";
    });
    return files;
}

ListedFiles unlistedFiles(const FolderSearch& search, const ListedFiles& listed) {
    constexpr int kDeepest = 4;
    std::set<fs::path> known;
    for (const ListedFile& file : listed) known.insert(file.path);
    ListedFiles found;
    std::vector<std::pair<fs::path, int>> folders{{search.folder, 0}};
    for (std::size_t next = 0; next < folders.size(); ++next) {
        throwIfStopped(search.progress.stop);
        const auto [folder, depth] = folders[next];
        // Another list, or a data set that was written from this one.
        if (depth > 0 && (isThere(folder / "dataset.json") || isThere(folder / ".limn"))) continue;
        FolderEntries entries;
        try {
            entries = entriesOf(folder);
        } catch (const InputError&) {
            if (folder.filename() != "lost+found")
                found.push_back(ListedFile::passedOver(folder, "they cannot be read"));
        }
        for (const fs::path& file : entries.files) {
            if (isVolumeOrSegmentation(file) && !known.contains(file))
                found.push_back(ListedFile::passedOver(file, "they belong to no case"));
        }
        for (const fs::path& inner : entries.folders) {
            if (depth < kDeepest && !known.contains(inner) && folder != search.folder / "labels")
                folders.emplace_back(inner, depth + 1);
        }
    }
    return found;
}

}  // namespace limn
