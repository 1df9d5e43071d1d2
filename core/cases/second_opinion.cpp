#include "core/cases/second_opinion.h"

#include "core/io/labels/name_matching.h"
#include "core/volume/overlap.h"

namespace limn {

std::optional<SecondSource> SecondSource::of(const std::filesystem::path& file, const CaseTicket& ticket) {
    const std::string name = file.filename().string();
    if (ticket.folder.empty() || !name.starts_with(ticket.name)) return std::nullopt;
    const std::string ending = name.substr(ticket.name.size());
    // "case10.nii" is not named after "case1".
    if (ending.find_first_of("._- ") != 0) return std::nullopt;
    return SecondSource{ticket.folder, file.parent_path(), ending};
}

std::optional<std::filesystem::path> SecondSource::fileFor(const CaseTicket& ticket) const {
    if (ticket.folder != list) return std::nullopt;
    return folder / (ticket.name + ending);
}

SecondOpinion SecondOpinion::read(const std::filesystem::path& file, const Study& study,
                                  const LabelSet& known, Warnings& warnings, const Progress& progress) {
    SecondOpinion opinion;
    opinion.read_ = importLabels(file, study, progress);
    matchByName(opinion.read_, known, OtherName::KeepsItsId);
    warnings = opinion.read_.warnings;
    if (censusOf(opinion.read_.frames()).empty())
        warnings.push_back(file.string() + ": It has no labelled voxel.");
    return opinion;
}

LabelSet SecondOpinion::namesBeside(const LabelSet& known) const {
    LabelSet names = known, own = read_.names;
    noteLayers(own, read_.voxels);
    for (const LabelInfo& label : own) {
        if (!known.knows(label.id)) names.put(label);
    }
    return names;
}

LabelLayers SecondOpinion::labelsIn(const LabelSet& names) const {
    return repacked(read_.voxels, names);
}

SecondOpinion::Standing SecondOpinion::against(const LabelLayers& ours, const LabelSet& known,
                                               const Geometry& grid, double tolerance,
                                               const Progress& progress) const {
    const LabelSet names = namesBeside(known);
    Standing standing{withOurObjectIds(labelsIn(names), ours, names)};
    standing.figures = {.labels = agreementOf(ours, standing.theirs, grid, tolerance, progress),
                        .names = names,
                        .voxelVolume = grid.voxelVolume() / 1000,
                        .tolerance = tolerance,
                        .unit = unitFor(grid, true)};
    LabelLayers undecided = standing.theirs;
    for (const auto& difference : kept_) {
        LabelVolume layer = undecided[difference->layer];
        paintRuns(layer, difference->voxels.runs, [](const Run& run) { return run.value; });
        undecided.set(difference->layer, std::move(layer));
    }
    standing.open = differencesOf(ours, undecided, grid, progress);
    return standing;
}

void SecondOpinion::takeTheirs(const Difference& difference, Document& document) const {
    LabelSet names = document.labelSet();
    for (const Label id : {difference.ours(), difference.theirs()}) {
        if (names.describe(id).locked)
            throw InputError(names.describe(id).name + " is locked", "Unlock it in the list to change it");
    }
    if (const Label id = difference.theirs(); id != kNoLabel) {
        LabelInfo label = namesBeside(names).describe(id);
        if (names.knows(id) && label.layer != difference.layer)
            throw InputError(label.name + " overlaps another label in the second set",
                             "Move it to another layer first");
        label.layer = difference.layer;
        if (!names.knows(id)) names.put(label);
    }
    const LabelVolume layer = withTheirs(document.shown()[difference.layer], difference);
    document.beginGesture("Take the second set's side");
    document.setLabelSet({}, names);
    document.applyFinishing({}, layer, difference.layer);
    document.endGesture();
}

}  // namespace limn
