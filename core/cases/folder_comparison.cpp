#include "core/cases/folder_comparison.h"

#include <algorithm>
#include <map>

#include "core/io/folder_entries.h"
#include "core/io/image_names.h"
#include "core/io/study_folder.h"
#include "core/io/text.h"
#include "core/session/layout/folder_search.h"
#include "core/session/list_reader.h"

namespace limn {
namespace {

using LabelsByCase = std::map<std::string, ComparedLabels>;

LabelsByCase labelsOfList(ListReader& list, Warnings& passedOver) {
    const auto declared =
        list.layout().isDataSet ? std::make_shared<const DeclaredLabels>(list.layout().declared) : nullptr;
    const auto names = std::make_shared<const LabelSet>(list.labels());
    LabelsByCase cases;
    std::vector<std::string> notDone;
    for (std::size_t index = 0; index < list.size(); ++index) {
        const CaseFiles& files = list.layout().cases[index];
        const CaseRecord& record = list.recordOf(index);
        list.attempt(index, [&] {
            if (record.isFinished())
                cases[files.name] = {record.labels()->files, declared, names, files.study};
            if (!record.isFinished() && record.labels()) notDone.push_back(files.name);
        });
    }
    passedOver.insert(passedOver.end(), list.passedOver().begin(), list.passedOver().end());
    if (!notDone.empty())
        passedOver.push_back("Not compared, as they are flagged or in progress: " + someOf(notDone) + ".");
    return cases;
}

LabelsByCase labelsInFolder(const std::filesystem::path& folder) {
    LabelsByCase cases;
    for (const std::filesystem::path& file : labelFilesIn(folder)) {
        ComparedLabels labels = cases.empty() ? ComparedLabels::of(file) : cases.begin()->second;
        labels.files = {{file}};
        if (!cases.emplace(studyName(file), std::move(labels)).second)
            throw InputError(file, "The folder has another file of this case's name", "Keep one of them");
    }
    if (!cases.empty()) return cases;
    // A folder of masks for each case.
    for (const std::filesystem::path& inner : entriesOf(folder).folders) {
        for (const std::filesystem::path& file :
             labelFilesIn(isFolder(inner / "segmentations") ? inner / "segmentations" : inner))
            cases[studyName(inner)].files.push_back({file, labelFile(studyName(inner), file, {}).name});
    }
    return cases;
}

/// Renames those such as "p7_masks" after the case of `others` that they are the labels of.
void adoptNames(LabelsByCase& cases, const LabelsByCase& others) {
    std::multimap<std::vector<std::string>, std::string> free;
    for (const auto& entry : others) {
        if (!cases.contains(entry.first)) free.emplace(NameWords(entry.first).own(), entry.first);
    }
    for (const auto& [name, labels] : LabelsByCase(cases)) {
        const std::vector<std::string> words = NameWords(name).own();
        if (others.contains(name) || free.count(words) != 1) continue;
        if (cases.emplace(free.find(words)->second, labels).second) cases.erase(name);
    }
}

LabelsByCase labelsIn(const std::filesystem::path& folder, Warnings& passedOver,
                      const std::stop_token& stop) {
    FolderLayout layout = FolderLayout::read(folder, {stop});
    const bool hasFinal = isFolder(folder / "labels/final");
    const auto hasLabels = [](const CaseFiles& files) { return !files.supplied.empty(); };
    LabelsByCase cases;
    if (layout.isWorkList() &&
        (hasFinal || (std::ranges::any_of(layout.cases, hasLabels) &&
                      contentOf(layout.cases[0].study, stop) != FileContent::Labels))) {
        ListReader list(std::move(layout), {stop});
        cases = labelsOfList(list, passedOver);
    } else {
        cases = labelsInFolder(hasFinal ? folder / "labels/final" : folder);
    }
    if (cases.empty())
        throw InputError(folder, "It holds no label files, or none that are finished",
                         "Give the folder that does");
    return cases;
}

void compareCases(const LabelsByCase& ours, const LabelsByCase& theirs, const ComparisonRule& rule,
                  FolderComparison& result, Warnings& warnings, const Progress& progress) {
    for (const auto& entry : theirs) {
        if (!ours.contains(entry.first)) result.withoutLabels.push_back(entry.first);
    }
    for (double done = 0; const auto& [name, own] : ours) {
        progress.report(done++ / static_cast<double>(ours.size()));
        if (!theirs.contains(name)) {
            result.withoutReference.push_back(name);
            continue;
        }
        std::vector<Comparison> frames(1);
        try {
            frames = compareLabels(own, theirs.at(name), {}, rule, warnings, {progress.stop});
        } catch (const InputError& error) {
            frames[0].error = error.what();
        } catch (const std::bad_alloc&) {
            frames[0].error = "There is not enough memory for it.";
        }
        if (!frames[0].error.empty())
            result.passedOver.push_back(name + " is not compared. " + frames[0].error);
        for (Comparison& one : frames) result.cases.emplace_back(std::move(one)).name = name;
    }
}

}  // namespace

FolderComparison compareFolders(const std::filesystem::path& labels, const std::filesystem::path& reference,
                                const ComparisonRule& rule, Warnings& warnings, const Progress& progress) {
    FolderComparison result;
    LabelsByCase ours = labelsIn(labels, result.passedOver, progress.stop);
    const LabelsByCase theirs = labelsIn(reference, result.passedOver, progress.stop);
    adoptNames(ours, theirs);
    compareCases(ours, theirs, rule, result, warnings, progress);
    if (result.cases.empty()) {
        throw InputError(labels,
                         "None of its files (" + someOf(result.withoutReference) +
                             ") has the name of one in " + reference.string() + " (" +
                             someOf(result.withoutLabels) + ")",
                         "Give each case the same name in both");
    }
    if (!result.withoutReference.empty())
        result.passedOver.push_back(
            "Not compared, as they have no reference: " + someOf(result.withoutReference) + ".");
    if (!result.withoutLabels.empty())
        result.passedOver.push_back(
            "Not compared, as only the reference has them: " + someOf(result.withoutLabels) + ".");
    return result;
}

FolderComparison compareReaders(const std::filesystem::path& list, const ComparisonRule& rule,
                                Warnings& warnings, const Progress& progress) {
    FolderLayout layout = FolderLayout::read(list, {progress.stop});
    const std::vector<Reader> readers = readersOf(layout.folder);
    if (readers.size() < 2)
        throw InputError(list, "This is no work list with two readers or more",
                         "Give a reference to compare it with");
    FolderComparison result;
    std::vector<LabelsByCase> labels;
    for (const Reader& reader : readers) {
        layout.reader = reader;
        ListReader own(layout, {progress.stop});
        Warnings passedOver;
        labels.push_back(labelsOfList(own, passedOver));
        for (const std::string& sentence : passedOver) {
            if (std::ranges::count(layout.passedOver(), sentence) == 0)
                result.passedOver.push_back(singleLine(reader.name) + ": " + sentence);
        }
        std::vector<std::string> open;
        for (const CaseFiles& files : layout.cases) {
            if (!labels.back().contains(files.name)) open.push_back(files.name);
        }
        if (!open.empty())
            warnings.push_back(singleLine(reader.name) + " has not finished " + someOf(open) + ".");
    }
    const double share = 2 / static_cast<double>(readers.size() * (readers.size() - 1));
    double done = 0;
    for (std::size_t first = 0; first < readers.size(); ++first) {
        for (std::size_t second = first + 1; second < readers.size(); ++second, done += share) {
            FolderComparison pair;
            compareCases(labels[first], labels[second], rule, pair, warnings,
                         progress.part(done, done + share));
            for (Comparison& one : pair.cases)
                result.cases.emplace_back(std::move(one)).readers = {readers[first].name,
                                                                     readers[second].name};
            std::ranges::move(pair.passedOver, std::back_inserter(result.passedOver));
        }
    }
    if (result.cases.empty())
        throw InputError(list, "No case has been finished by two readers",
                         "Have each choose Done, next case");
    return result;
}

}  // namespace limn
