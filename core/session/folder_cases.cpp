#include "core/session/folder_cases.h"

#include <algorithm>
#include <map>

#include "core/io/folder_entries.h"
#include "core/io/image_names.h"
#include "core/io/study_folder.h"
#include "core/io/text.h"

namespace limn {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kFirstChannel = "0000";

/// A data set's images or labels: none if the folder is missing or has none.
std::vector<fs::path> volumesIn(const fs::path& folder, const Progress& progress) {
    std::error_code cause;
    if (!isFolder(folder) || fs::is_empty(folder, cause)) return {};
    std::vector<fs::path> found = findStudies(folder, progress);
    std::erase(found, folder);
    return found;
}

/// Nothing unless the name ends in an underscore and four digits.
std::optional<ChannelName> numberedChannel(const std::string& name) {
    const std::size_t gap = name.find_last_not_of("0123456789");
    if (gap == 0 || gap == std::string::npos || name[gap] != '_' ||
        name.size() - gap - 1 != kFirstChannel.size())
        return std::nullopt;
    return ChannelName{name.substr(0, gap), name.substr(gap + 1)};
}

/// Each first channel takes in the files beside it that have its name and another number.
std::vector<CaseFiles> joinChannels(const std::vector<CaseFiles>& files) {
    std::vector<CaseFiles> cases;
    std::map<fs::path, std::vector<ImageSource>> others;
    for (const CaseFiles& file : files) {
        const auto [stem, channel] = numberedChannel(file.name).value();
        if (channel == kFirstChannel) {
            cases.push_back({.name = stem, .study = file.study, .imageName = channel});
        } else {
            others[file.study.parent_path() / stem].push_back({file.study, channel});
        }
    }
    for (CaseFiles& one : cases) {
        one.images = others[one.study.parent_path() / one.name];
        if (one.images.empty()) one.imageName.clear();
    }
    return cases;
}

CaseFiles caseOf(std::string name, PatientFiles patient) {
    const ImageSource first = patient.images.front();
    patient.images.erase(patient.images.begin());
    return {std::move(name), first.path, patient.labels, patient.images.empty() ? "" : first.name, {},
            patient.images};
}

bool hasStoredWork(const fs::path& folder, const std::vector<CaseFiles>& cases) {
    std::set<std::string> stored;
    for (const char* inner : {"labels/final", "labels/original", ".limn/cases"}) {
        if (!isFolder(folder / inner)) continue;
        for (const fs::path& file : entriesOf(folder / inner).files)
            stored.insert({studyName(file), file.stem().string()});
    }
    return std::ranges::any_of(cases, [&](const CaseFiles& files) { return stored.contains(files.name); });
}

/// As they were, unless every name gives a channel or labels, and some patient has several images.
std::vector<CaseFiles> groupedByPatient(const fs::path& folder, std::vector<CaseFiles> cases) {
    std::map<std::string, std::vector<fs::path>, decltype(&naturalLess)> patients(naturalLess);
    std::set<std::string> channels;
    bool numbered = true;
    for (const CaseFiles& files : cases) {
        const std::optional<ChannelName> parts = ChannelName::of(files.name);
        if (!parts && !namesLabels(files.name)) return cases;
        // In "case_0000" and "case_0001", the numbers are likelier to be the cases'.
        if (parts && parts->isNumber() && parts->stem.find_first_of("0123456789") == std::string::npos)
            return cases;
        numbered = numbered && numberedChannel(files.name);
        if (parts && parts->isNumber()) channels.insert(parts->channel);
        patients[parts ? parts->stem : lastWordOf(files.name).stem].push_back(files.study);
    }
    if ((!channels.empty() && !numbered) || hasStoredWork(folder, cases)) return cases;
    std::vector<CaseFiles> grouped;
    for (const auto& [stem, files] : patients) {
        const PatientFiles patient = PatientFiles::of(files);
        if (patient.images.empty() || patient.images.size() > kMaxImages) return cases;
        if (numbered && (patient.images.size() != channels.size() || patient.images[0].name != kFirstChannel))
            return cases;
        grouped.push_back(caseOf(stem.empty() ? studyName(folder) : stem, patient));
    }
    return std::ranges::all_of(grouped, [](const CaseFiles& files) { return files.images.empty(); })
               ? cases
               : grouped;
}

/// Nothing unless the folder holds a few volumes and is no data set.
std::optional<CaseFiles> patientIn(const fs::path& folder) {
    if (folder.filename() == "labels" || isThere(folder / "dataset.json") || isThere(folder / ".limn"))
        return std::nullopt;
    try {
        const PatientFiles patient = PatientFiles::within(folder);
        if (patient.images.empty() || patient.images.size() > kMaxImages) return std::nullopt;
        return caseOf(studyName(folder), patient);
    } catch (const InputError&) {
        return std::nullopt;  // such as lost+found
    }
}

}  // namespace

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
        return numberedChannel(files.name) && !labels.contains(files.name);
    };
    const auto isFirstChannel = [](const CaseFiles& files) { return files.name.ends_with(kFirstChannel); };
    if (std::ranges::all_of(cases, isChannel) && std::ranges::any_of(cases, isFirstChannel))
        cases = joinChannels(cases);
    for (CaseFiles& files : cases) {
        if (const auto found = labels.find(files.name); found != labels.end())
            files.suppliedLabels = found->second;
    }
    return cases;
}

std::vector<CaseFiles> looseCases(const fs::path& folder, const Progress& progress) {
    const std::vector<fs::path> studies = findStudies(folder, progress);
    std::vector<CaseFiles> cases;
    cases.reserve(studies.size());
    for (const fs::path& study : studies) cases.push_back({studyName(study), study});
    if (studies == std::vector{folder}) return cases;
    // Beside loose studies, a folder of volumes is likelier to hold exports than a patient.
    if (std::ranges::all_of(studies, isFolder)) {
        const std::set<fs::path> known(studies.begin(), studies.end());
        for (const fs::path& inner : entriesOf(folder).folders) {
            throwIfStopped(progress.stop);
            if (known.contains(inner)) continue;
            if (std::optional<CaseFiles> patient = patientIn(inner)) cases.push_back(std::move(*patient));
        }
        std::ranges::stable_sort(cases, naturalLess, &CaseFiles::name);
        if (cases.size() > studies.size()) return cases;
    }
    return groupedByPatient(folder, std::move(cases));
}

}  // namespace limn
