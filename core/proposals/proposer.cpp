#include "core/proposals/proposer.h"

#include "core/edit/case_refiner.h"
#include "core/io/labels/name_matching.h"
#include "core/proposals/model_images.h"

namespace limn {
namespace {

void keepNewNames(Proposal& proposal, const LabelSet& known) {
    for (const LabelInfo& label : LabelSet(proposal.names)) {
        if (known.describe(label.id).name != LabelInfo::standard(label.id).name)
            proposal.names.remove(label.id);
    }
}

}  // namespace

Proposal ModelProposer::propose(const CaseToLabel& given, Compute& compute, const Progress& progress) const {
    Warnings warnings;
    Proposal proposal =
        inIdsOf(given.labels,
                predictionFor(Model::read(model_), given.images, compute, warnings, progress).proposal());
    proposal.warnings.insert(proposal.warnings.begin(), warnings.begin(), warnings.end());
    keepNewNames(proposal, given.labels);
    return proposal;
}

Proposal FileProposer::propose(const CaseToLabel& given, Compute& compute, const Progress& progress) const {
    ImportedPrior read = importPrior(file_, given.study, progress);
    if (auto* labels = std::get_if<LabelLayers>(&read.content))
        return proposalOf({.voxels = std::move(*labels), .names = read.names, .warnings = read.warnings},
                          given.labels);
    Work work = Work::blank(given.study.image->size());
    work.labelSet = given.labels;
    work.settings = settings_;
    work.images.assign(given.images.begin() + 1, given.images.end());
    LiveResult decided =
        CaseRefiner(compute)
            .decide({given.study.image, work}, std::get<ClassScores>(read.content), progress.stop)
            .live;
    Proposal proposal = Proposal::of(std::move(decided.labels), given.labels, std::move(decided.uncertainty));
    proposal.warnings = std::move(read.warnings);
    return proposal;
}

std::map<int, Proposal> proposalsInTime(const std::filesystem::path& file, const CaseToLabel& given,
                                        const Progress& progress) {
    std::map<int, Proposal> frames;
    if (!given.study.inTime) return frames;
    const ImportedPrior read = importPrior(file, given.study, progress);
    for (int point = 0; point < std::ssize(read.inTime); ++point) {
        if (const LabelLayers& voxels = read.inTime[point].voxels; !voxels.allZero())
            frames.emplace(
                point,
                proposalOf({.voxels = voxels, .names = read.names, .warnings = read.warnings}, given.labels));
    }
    return frames;
}

Proposal proposalOf(ImportedLabels read, const LabelSet& known) {
    matchByName(read, known, OtherName::GetsAnotherId);
    Proposal proposal = Proposal::of(std::move(read.voxels), known);
    proposal.names = std::move(read.names);
    proposal.warnings = std::move(read.warnings);
    keepNewNames(proposal, known);
    return proposal;
}

}  // namespace limn
