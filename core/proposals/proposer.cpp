#include "core/proposals/proposer.h"

#include "core/io/export.h"
#include "core/io/labels/name_matching.h"
#include "core/io/study_folder.h"
#include "core/proposals/model_images.h"
#include "core/volume/objects.h"

namespace limn {

namespace fs = std::filesystem;

std::optional<ProposedLabels> proposeFor(const BlankCase& blank, const std::optional<OwnModel>& own,
                                         Compute& compute, const Progress& progress) {
    const LearningFiles files{blank.list->layout().folder};
    const CaseFiles& listed = blank.list->layout().cases.at(blank.index);
    if (!listed.suppliedLabels.empty() || findLabels(files.list, "original", listed.name) ||
        findLabels(files.list, "final", listed.name))
        return std::nullopt;

    ProposedLabels proposed;
    ImportedLabels read;
    Doubt uncertainty(blank.study.image->size());
    if (own) {
        read = own->label(blank.study, blank.images, progress);
        matchByName(read, blank.labels, OtherName::GetsAnotherId);
    } else if (std::error_code absent; fs::exists(files.model(), absent)) {
        const Model model = Model::read(files.model());
        const Proposal proposal = propose(model, blank.images, compute, proposed.warnings, progress);
        read = inIdsOf(blank.labels, {proposal.labels(), model.labelSet()});
        uncertainty = Doubt(proposal.uncertainty());
        proposed.doubt = proposal.doubt();
    } else {
        return std::nullopt;
    }
    proposed.result = {std::move(read.voxels), std::move(uncertainty)};
    for (const LabelInfo& label : read.names) {
        if (blank.labels.describe(label.id).name == LabelInfo::standard(label.id).name)
            proposed.names.put(label);
    }
    std::ranges::move(read.warnings, std::back_inserter(proposed.warnings));
    files.makeFolders();
    LabelSet names = blank.labels;
    for (const LabelInfo& label : proposed.names) names.putName(label);
    exportLabels(files.proposalFor(listed.name), blank.study, objectsAsOne(proposed.result.labels, names), {},
                 {progress.stop});
    return proposed;
}

std::optional<double> scoreProposal(const LearningFiles& files, const std::string& name, const Study& study,
                                    const LabelLayers& finished) {
    const fs::path file = files.proposalFor(name);
    std::error_code absent;
    if (!fs::exists(file, absent)) return std::nullopt;
    const double dice = meanDice(diceOfEach(importLabels(file, study).voxels, finished));
    fs::remove(file, absent);
    return dice;
}

}  // namespace limn
