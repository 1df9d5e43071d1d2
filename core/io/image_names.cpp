#include "core/io/image_names.h"

#include <algorithm>
#include <span>

#include "core/io/folder_entries.h"
#include "core/io/study_folder.h"
#include "core/io/text.h"

namespace limn {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view kAnatomy[] = {"ct",   "cbct", "ctres", "flair", "t2f", "t1", "t1w", "t1n", "t1c",
                                         "t1ce", "t1gd", "t2",    "t2w",   "pd",  "mr", "mri", "stir"};
constexpr std::string_view kFunction[] = {"pet", "pt", "suv", "spect", "adc", "dwi", "hbv", "swi", "dce"};
constexpr std::string_view kLabelWords[] = {"seg",   "segmentation", "label", "labels", "mask",
                                            "masks", "truth",        "gt",    "gtv"};

bool isOneOf(std::string_view word, std::span<const std::string_view> words) {
    return std::ranges::count(words, lowered(word)) > 0;
}

int rankOf(const ImageSource& image) {
    const std::string word = lowered(image.name);
    if (word == "image" || word == "imaging" || word == "ct") return 0;
    return isOneOf(word, kAnatomy) ? 1 : (isOneOf(word, kFunction) ? 3 : 2);
}

}  // namespace

ChannelName lastWordOf(const std::string& name) {
    const std::size_t gap = name.find_last_of("_-. ");
    if (gap == std::string::npos) return {"", name};
    return {name.substr(0, name.find_last_not_of("_-. ", gap) + 1), name.substr(gap + 1)};
}

std::optional<ChannelName> ChannelName::of(const std::string& name) {
    ChannelName parts = lastWordOf(name);
    const bool numbered = parts.channel.size() == 4 && parts.channel.starts_with("00") &&
                          parseWhole(parts.channel) && !parts.stem.empty();
    if (numbered || isOneOf(parts.channel, kAnatomy) || isOneOf(parts.channel, kFunction)) return parts;
    return std::nullopt;
}

bool namesLabels(const std::string& name) {
    return isOneOf(lastWordOf(name).channel, kLabelWords);
}

PatientFiles PatientFiles::within(const fs::path& folder) {
    const FolderEntries entries = entriesOf(folder);
    std::vector<fs::path> files;
    std::ranges::copy_if(entries.files, std::back_inserter(files), isStudyFile);
    for (const fs::path& inner : entries.folders) {
        if (inner.filename() != "labels" && std::ranges::count_if(entriesOf(inner).files, isStudyFile) == 1)
            files.push_back(inner);
    }
    return of(files);
}

PatientFiles PatientFiles::of(const std::vector<fs::path>& files) {
    PatientFiles patient;
    std::vector<fs::path> labels;
    for (const fs::path& file : files) {
        const std::string name = studyName(file);
        if (namesLabels(name)) {
            labels.push_back(file);
            continue;
        }
        const std::optional<ChannelName> parts = ChannelName::of(name);
        const std::string own = file.parent_path().filename().string();
        // Without the patient's own name, so that every case calls the image the same.
        const std::string rest = name.starts_with(own + '_') ? name.substr(own.size() + 1) : name;
        const bool free =
            parts && std::ranges::count(patient.images, parts->channel, &ImageSource::name) == 0;
        patient.images.push_back({file, free ? parts->channel : rest});
    }
    std::ranges::stable_sort(patient.images, {}, rankOf);
    if (labels.size() == 1) patient.labels = labels[0];
    return patient;
}

}  // namespace limn
