#include "core/io/study_folder.h"

#include <set>
#include <utility>

#include "core/io/arrays/array_formats.h"
#include "core/io/arrays/array_paths.h"
#include "core/io/byte_stream.h"
#include "core/io/dicom/stacks.h"
#include "core/io/folder_entries.h"
#include "core/io/image_names.h"
#include "core/io/text.h"
#include "core/io/volumes/formats.h"

namespace limn {
namespace fs = std::filesystem;
namespace {

/// Longer ones come before those that end them.
constexpr std::string_view kVolumeExtensions[] = {
    ".nii.gz", ".nii",  ".seg.nrrd", ".nrrd",    ".nhdr", ".mha", ".mhd",  ".hdr.gz",   ".hdr",
    ".img.gz", ".img",  ".ome.tiff", ".ome.tif", ".tiff", ".tif", ".lsm",  ".ome.zarr", ".zarr",
    ".h5",     ".hdf5", ".hdf",      ".npy",     ".npz",  ".mrc", ".mrcs", ".map",      ".rec",
    ".st",     ".mnc",  ".mgz",      ".mgh",     ".czi",  ".nd2", ".lif"};
/// A folder is taken for DICOM if one of its first few files is.
constexpr std::size_t kFilesToProbe = 50;

std::string_view volumeExtension(const fs::path& file) {
    const std::string name = lowered(file.filename().string());
    const auto* found =
        std::ranges::find_if(kVolumeExtensions, [&](std::string_view end) { return name.ends_with(end); });
    return found == std::end(kVolumeExtensions) ? std::string_view() : *found;
}

bool isTiff(const fs::path& file) {
    return volumeExtension(file).find(".tif") != std::string_view::npos;
}

bool isPicture(const fs::path& file) {
    return isSliceFile(file) && !isTiff(file);
}

/// The study of the first DICOM image or DICOMDIR among the files.
std::optional<std::string> dicomStudyAmong(const std::vector<fs::path>& files) {
    std::size_t probed = 0, pictures = 0;
    for (const fs::path& path : files) {
        if (isStudyFile(path) || (isPicture(path) && ++pictures > 1)) continue;
        if (++probed > kFilesToProbe) break;
        if (!dicom::isDicomFile(path)) continue;
        try {
            const dicom::DicomFile file(path);
            if (!dicom::holdsLabels(file)) return std::string(file.data().text(dicom::kStudyUid));
        } catch (const InputError&) {
            return "";  // opening it will say what is wrong
        }
    }
    return std::nullopt;
}

/// nnU-Net leaves CASE.npz beside each volume that it predicts.
bool isArrayBesideVolume(const fs::path& file) {
    return volumeExtension(file) == ".npz" &&
           std::ranges::any_of(kVolumeExtensions, [&](std::string_view end) {
               return end != ".npz" && isThere(fs::path(file).replace_extension().concat(end));
           });
}

bool isNamedForLabels(const fs::path& path) {
    return NameWords(studyName(path)).nameLabels();
}

/// Pictures beside such a study are screenshots, and no slices. The labels of a stack do not count.
bool holdsStudyOtherThanPictures(const FolderEntries& entries) {
    const auto anyStudy = [](const std::vector<fs::path>& files) {
        return std::ranges::any_of(
                   files,
                   [](const fs::path& file) { return isStudyFile(file) && !isNamedForLabels(file); }) ||
               dicomStudyAmong(files);
    };
    return anyStudy(entries.files) || std::ranges::any_of(entries.folders, [&](const fs::path& folder) {
               try {
                   return !isNamedForLabels(folder) && anyStudy(filesWithin(folder, {}, 20 * kFilesToProbe));
               } catch (const InputError&) {
                   return false;  // such as lost+found
               }
           });
}

/// A few pictures beside folders of many are no stack either.
bool holdsMorePictures(const fs::path& folder, std::size_t count) try {
    return !isNamedForLabels(folder) &&
           std::cmp_greater(std::ranges::count_if(entriesOf(folder).files, isPicture), count);
} catch (const InputError&) {
    return false;
}

/// Many pictures that are numbered without a gap, unlike screenshots, and are no figures of these studies.
bool areNumberedSlices(const std::vector<fs::path>& pictures, const std::vector<fs::path>& studies) {
    constexpr std::size_t kFewest = 16;
    std::set<std::string> names;
    for (const fs::path& study : studies) names.insert(studyName(study));
    std::optional<std::int64_t> last;
    for (const fs::path& picture : pictures) {
        const std::string stem = picture.stem().string();
        const auto number = parseWhole(stem.substr(stem.find_last_not_of("0123456789") + 1));
        if (!number || (last && *number != *last + 1) || names.contains(stem)) return false;
        last = number;
    }
    return pictures.size() >= kFewest && !studies.empty();
}

}  // namespace

std::string studyName(const fs::path& study) {
    std::error_code ignored;
    fs::path full = fs::absolute(study, ignored).lexically_normal();
    if (!full.has_filename() || lowered(full.filename().string()) == "dicomdir") full = full.parent_path();
    std::string name = full.filename().string();
    if (isFolder(full)) return name;
    if (const fs::path holder = holderOf(full); holder != full)
        return holdsNamedArrays(holder) ? studyName(holder) + '_' + name : studyName(holder);
    for (const std::string_view end : {".rtstruct.dcm", ".dcm"}) {
        if (lowered(name).ends_with(end)) return name.substr(0, name.size() - end.size());
    }
    return name.substr(0, name.size() - volumeExtension(full).size());
}

std::span<const std::string_view> volumeExtensions() {
    return kVolumeExtensions;
}

bool hasVolumeExtension(const fs::path& file) {
    return !volumeExtension(file).empty() || isArrayPath(file);
}

bool isStudyFile(const fs::path& file) {
    const std::string_view extension = volumeExtension(file);
    if (extension.empty()) return isZarrFolder(file);
    return !extension.starts_with(".img") && extension != ".seg.nrrd" && !isArrayBesideVolume(file) &&
           !holdsNoImage(file);
}

std::vector<fs::path> sliceFilesIn(const fs::path& folder) {
    const FolderEntries entries = entriesOf(folder);
    std::vector<fs::path> tiffs, pictures;
    std::ranges::copy_if(entries.files, std::back_inserter(tiffs), isTiff);
    if (tiffs.size() >= 2 && isSingleSliceTiff(tiffs[0]) && isSingleSliceTiff(tiffs[tiffs.size() / 2]))
        return tiffs;
    std::ranges::copy_if(entries.files, std::back_inserter(pictures), isPicture);
    const auto holdsMore = [&](const fs::path& inner) { return holdsMorePictures(inner, pictures.size()); };
    if (pictures.size() < 2 || holdsStudyOtherThanPictures(entries) ||
        std::ranges::any_of(entries.folders, holdsMore))
        return {};
    return pictures;
}

bool holdsDicomImages(const fs::path& folder, const std::stop_token& stop) {
    return dicomStudyAmong(filesWithin(folder, stop, kFilesToProbe)).has_value();
}

std::vector<fs::path> findStudies(const fs::path& path, const Progress& progress) {
    if (!isFolder(path)) {
        if (!isZarrFolder(path)) sizeOfFile(holderOf(path));
        return {path};
    }
    const FolderEntries entries = entriesOf(path);
    if (dicomStudyAmong(entries.files) || !sliceFilesIn(path).empty()) return {path};

    std::vector<fs::path> studies;
    std::ranges::copy_if(entries.files, std::back_inserter(studies), isStudyFile);
    bool oneDicomStudy = studies.empty();
    std::set<std::string> dicomStudies;
    std::vector<fs::path> pictureFolders;
    for (std::size_t i = 0; i < entries.folders.size(); ++i) {
        progress.report(static_cast<double>(i) / static_cast<double>(entries.folders.size()));
        const fs::path& folder = entries.folders[i];
        try {
            if (folder.filename() == "labels") {
                oneDicomStudy = false;
            } else if (const auto uid = dicomStudyAmong(filesWithin(folder, progress.stop, kFilesToProbe))) {
                studies.push_back(folder);
                oneDicomStudy = oneDicomStudy && !uid->empty();
                dicomStudies.insert(*uid);
            } else if (const std::vector<fs::path> slices = sliceFilesIn(folder);
                       !slices.empty() && isPicture(slices[0]) && !areNumberedSlices(slices, studies)) {
                pictureFolders.push_back(folder);
            } else if (!slices.empty() || std::ranges::count_if(entriesOf(folder).files, isStudyFile) == 1) {
                studies.push_back(folder);
                oneDicomStudy = false;
            }
        } catch (const InputError&) {
            continue;  // such as lost+found
        }
    }
    if (oneDicomStudy && dicomStudies.size() == 1) return {path};
    if (studies.empty() && !pictureFolders.empty() && !holdsStudyOtherThanPictures(entries))
        studies = pictureFolders;
    std::ranges::sort(studies, naturalLess, [](const fs::path& study) { return study.filename().string(); });
    return studies;
}

}  // namespace limn
