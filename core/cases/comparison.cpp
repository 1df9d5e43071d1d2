#include "core/cases/comparison.h"

#include <algorithm>

#include "core/io/folder_entries.h"
#include "core/io/labels/csv_table.h"
#include "core/io/labels/name_matching.h"
#include "core/io/labels/placement.h"
#include "core/io/open_study.h"
#include "core/io/study_folder.h"
#include "core/io/text.h"

namespace limn {
namespace {

namespace fs = std::filesystem;

/// Nothing for DICOM, whose labels have no grid of their own.
std::optional<Study> gridOf(const fs::path& file, const std::stop_token& stop) {
    if (std::error_code absent; !hasVolumeExtension(file) && fs::is_regular_file(file, absent))
        return std::nullopt;
    return openStudy(file, {.frame = 1}, {stop});
}

Study commonGrid(const fs::path& labels, const fs::path& reference, const std::stop_token& stop) {
    const std::optional<Study> ours = gridOf(labels, stop), theirs = gridOf(reference, stop);
    if (!ours && !theirs)
        throw InputError(reference, "Neither file is a volume, so there is no grid to compare them on",
                         "Give their study with --image");
    if (!ours || !theirs) return ours ? *ours : *theirs;
    const Geometry &grid = theirs->geometry(), &other = ours->geometry();
    if (!ours->orientationKnown || !theirs->orientationKnown || hasLostPosition(other, grid)) return *theirs;
    Box reach = grid.box();
    for (const auto& entry : importLabels(labels, *ours, {stop}).voxels.census())
        reach = reach.united(boxIn(grid, other, entry.second.box));
    // Grids that lie apart or differ a hundredfold are for the reader to refuse, or to cut off.
    constexpr double kMostGrowth = 100;
    const Size3 size = reach.size();
    const double voxels =
                     static_cast<double>(size.x) * static_cast<double>(size.y) * static_cast<double>(size.z),
                 most = std::min<double>(
                     kMaxVoxels,
                     kMostGrowth * static_cast<double>(std::max(grid.size().count(), other.size().count())));
    if (reach == grid.box() || voxels > most || !boxIn(grid, other, other.box()).overlaps(grid.box()))
        return *theirs;
    return Study::of(std::make_shared<const Image>(grid.cropped(reach), ScalarType::UInt8), theirs->name);
}

std::map<std::string, fs::path> labelFilesIn(const fs::path& folder) {
    std::map<std::string, fs::path> files;
    for (const fs::path& file :
         entriesOf(isFolder(folder / "labels/final") ? folder / "labels/final" : folder).files) {
        const std::string name = lowered(file.filename().string());
        if (!isStudyFile(file) && !name.ends_with(".seg.nrrd") && !name.ends_with(".dcm")) continue;
        if (!files.emplace(studyName(file), file).second)
            throw InputError(file, "The folder has another file of this case's name", "Keep one of them");
    }
    if (files.empty()) throw InputError(folder, "It holds no label files", "Give the folder that does");
    return files;
}

}  // namespace

Comparison compareFiles(const fs::path& labels, const fs::path& reference, const std::optional<Study>& study,
                        double tolerance, Warnings& warnings, const Progress& progress) {
    const Study grid = study ? *study : commonGrid(labels, reference, progress.stop);
    ImportedLabels ours = importLabels(labels, grid, {progress.stop});
    const ImportedLabels theirs = importLabels(reference, grid, {progress.stop});
    matchByName(ours, theirs.names, OtherName::KeepsItsId);
    for (const Warnings& some : {ours.warnings, theirs.warnings})
        warnings.insert(warnings.end(), some.begin(), some.end());
    if (!grid.spacingKnown)
        warnings.push_back(reference.string() + ": Its spacing is unknown, so sizes assume 1 mm.");

    Comparison result{.labels = agreementOf(ours.voxels, theirs.voxels, grid.geometry(), tolerance, progress),
                      .names = ours.names,
                      .voxelVolume = grid.geometry().voxelVolume() / 1000};
    for (const LabelInfo& label : theirs.names) result.names.put(label);
    for (const bool first : {true, false}) {
        std::vector<std::string> missing;
        for (const Agreement& label : result.labels) {
            if ((first ? label.voxels : label.referenceVoxels) == 0)
                missing.push_back(std::to_string(label.id));
        }
        const std::string file = (first ? labels : reference).string();
        if ((first ? ours : theirs).voxels.allZero()) {
            warnings.push_back(file + ": It has no labelled voxel.");
        } else if (!missing.empty()) {
            warnings.push_back(file + ": It lacks labels that the other file has, so their Dice is 0: " +
                               someOf(missing) + ".");
        }
    }
    return result;
}

FolderComparison compareFolders(const fs::path& labels, const fs::path& reference, double tolerance,
                                Warnings& warnings, const Progress& progress) {
    const std::map<std::string, fs::path> ours = labelFilesIn(labels), theirs = labelFilesIn(reference);
    FolderComparison result;
    for (const auto& entry : theirs) {
        if (!ours.contains(entry.first)) result.withoutLabels.push_back(entry.first);
    }
    for (double done = 0; const auto& [name, file] : ours) {
        progress.report(done++ / static_cast<double>(ours.size()));
        if (!theirs.contains(name)) {
            result.withoutReference.push_back(name);
            continue;
        }
        Comparison& one = result.cases.emplace_back();
        try {
            one = compareFiles(file, theirs.at(name), {}, tolerance, warnings, {progress.stop});
        } catch (const InputError& error) {
            one.error = error.what();
            warnings.push_back(name + " is not compared. " + one.error);
        }
        one.name = name;
    }
    if (result.cases.empty()) {
        throw InputError(labels,
                         "None of its files (" + someOf(result.withoutReference) +
                             ") has the name of one in " + reference.string() + " (" +
                             someOf(result.withoutLabels) + ")",
                         "Give each case the same name in both");
    }
    if (!result.withoutReference.empty())
        warnings.push_back("Not compared, as they have no reference: " + someOf(result.withoutReference) +
                           ".");
    if (!result.withoutLabels.empty())
        warnings.push_back("Not compared, as only the reference has them: " + someOf(result.withoutLabels) +
                           ".");
    return result;
}

std::string formatComparisons(const std::vector<Comparison>& cases) {
    std::string text = "case,id,name,dice,surface_dice,hd95_mm,volume_ml,reference_ml\n";
    for (const Comparison& one : cases) {
        for (const Agreement& label : one.labels) {
            text += joined({textCell(one.name), std::to_string(label.id),
                            textCell(one.names.describe(label.id).name), rounded(label.dice),
                            rounded(label.surfaceDice), label.hd95 ? rounded(*label.hd95) : "",
                            rounded(static_cast<double>(label.voxels) * one.voxelVolume),
                            rounded(static_cast<double>(label.referenceVoxels) * one.voxelVolume)},
                           ",") +
                    '\n';
        }
    }
    return forSpreadsheets(text);
}

}  // namespace limn
