#include "core/cases/readers_labels.h"

#include "core/io/labels/name_matching.h"
#include "core/io/text.h"
#include "core/measure/differences.h"
#include "core/volume/overlap.h"

namespace limn {
namespace {

/// A reader who has overlooked a label counts as voting against it, which the user may not mean.
void warnOfLacking(const std::vector<std::string>& readers, const std::vector<LabelLayers>& labels,
                   const LabelSet& names, Warnings& warnings) {
    Census all;
    for (const LabelLayers& own : labels) all.merge(own.census());
    for (std::size_t number = 0; number < readers.size(); ++number) {
        const Census own = labels[number].census();
        std::vector<std::string> lacking;
        for (const auto& entry : all) {
            if (!own.contains(entry.first) && !names.isObject(entry.first))
                lacking.push_back(singleLine(names.describe(entry.first).name));
        }
        if (!lacking.empty())
            warnings.push_back(readers[number] + " has not drawn " + someOf(lacking) +
                               ", which counts as a vote against.");
    }
}

}  // namespace

std::vector<ReaderLabels> labelsOfReaders(const FolderLayout& layout, std::size_t index) {
    std::vector<ReaderLabels> all;
    for (const Reader& reader : readersOf(layout.folder)) {
        const CaseRecord record = RecordBook(layout, reader).read(layout.cases.at(index));
        all.push_back(
            {reader.name, record.isFinished() ? record.labels()->files[0].path : std::filesystem::path()});
    }
    return all;
}

Proposal consensusOfReaders(const std::vector<ReaderLabels>& all, const Study& study, const LabelSet& known,
                            Consensus how, const Progress& progress) {
    LabelSet names = known;
    std::vector<LabelLayers> labels;
    std::vector<std::string> counted, leftOut;
    Warnings warnings;
    // All objects so far, so that each reader's get the ids of those that they overlap.
    LabelLayers found(study.image->size());
    for (const auto& [reader, file] : all) {
        std::optional<ImportedLabels> read;
        if (!file.empty()) read = importLabels(file, study, {progress.stop});
        if (!read || (study.inTime && read->voxels.allZero())) {
            leftOut.push_back(singleLine(reader));
            continue;
        }
        matchByName(*read, names, OtherName::GetsAnotherId);
        noteLayers(read->names, read->voxels);
        for (const LabelInfo& label : read->names) {
            if (!names.knows(label.id)) names.put(label);
        }
        const LabelLayers& own =
            labels.emplace_back(withOurObjectIds(repacked(read->voxels, names), found, names));
        if (const LabelInfo* kind = names.objects())
            found.set(kind->layer, over(found[kind->layer], own[kind->layer]));
        counted.push_back(singleLine(reader));
        std::ranges::move(read->warnings, std::back_inserter(warnings));
    }
    if (labels.size() < 2)
        throw InputError(std::string("A consensus needs two readers who have finished this ") +
                             (study.inTime ? "frame" : "case") +
                             (leftOut.empty() ? "" : ", and these have not: " + someOf(leftOut)),
                         "Have each choose Done, next case");
    if (!leftOut.empty())
        warnings.push_back("Left out, as they have not finished it: " + someOf(leftOut) + ".");
    warnOfLacking(counted, labels, names, warnings);
    Proposal proposal = consensusOf(labels, names, how, progress);
    for (const LabelInfo& label : names) {
        if (!known.contains(label.id)) proposal.names.put(label);
    }
    proposal.warnings = std::move(warnings);
    return proposal;
}

}  // namespace limn
