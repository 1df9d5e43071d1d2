#include "core/cases/readers_labels.h"

#include "core/cases/label_output.h"
#include "core/io/labels/name_matching.h"
#include "core/io/text.h"
#include "core/measure/differences.h"
#include "core/volume/overlap.h"

namespace limn {
namespace {

/// What some readers have drawn in one frame.
struct Votes {
    void add(const std::string& reader, const LabelLayers& drawn, const LabelSet& names) {
        if (!objects) objects.emplace(drawn.size());
        readers.push_back(reader);
        const LabelLayers& own =
            labels.emplace_back(withOurObjectIds(repacked(drawn, names), *objects, names));
        if (const LabelInfo* kind = names.objects())
            objects->set(kind->layer, over((*objects)[kind->layer], own[kind->layer]));
    }

    std::vector<std::string> readers;
    std::vector<LabelLayers> labels;
    /// All so far, so that each reader's get the ids of those that they overlap.
    std::optional<LabelLayers> objects;
};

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
        if (lacking.empty()) continue;
        const std::string text =
            readers[number] + " has not drawn " + someOf(lacking) + ", which counts as a vote against.";
        if (std::ranges::count(warnings, text) == 0) warnings.push_back(text);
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

CaseConsensus consensusOfReaders(const std::vector<ReaderLabels>& all, const Study& study,
                                 const LabelSet& known, Consensus how, const Progress& progress) {
    LabelSet names = known;
    CaseConsensus consensus;
    Warnings& warnings = consensus.warnings;
    std::map<int, Votes> frames;
    std::vector<std::string> finished, leftOut;
    for (const auto& [reader, file] : all) {
        (file.empty() ? leftOut : finished).push_back(singleLine(reader));
        if (file.empty()) continue;
        ImportedLabels read = importLabels(file, study, {progress.stop});
        matchByName(read, names, OtherName::GetsAnotherId);
        for (const FrameLabels& frame : read.frames()) noteLayers(read.names, frame.voxels);
        for (const LabelInfo& label : read.names) {
            if (!names.knows(label.id)) names.put(label);
        }
        const LabelsInTime drawn = study.inTime ? framesOn(study, read) : LabelsInTime{{read.voxels}};
        for (int number = 0; const FrameLabels& frame : drawn) {
            if (!study.inTime || frame.isDrawn()) frames[number].add(finished.back(), frame.voxels, names);
            ++number;
        }
        std::ranges::move(read.warnings, std::back_inserter(warnings));
    }
    if (finished.size() < 2)
        throw InputError("A consensus needs two readers who have finished this case" +
                             (leftOut.empty() ? "" : ", and these have not: " + someOf(leftOut)),
                         "Have each choose Done, next case");
    if (!leftOut.empty())
        warnings.push_back("Left out, as they have not finished it: " + someOf(leftOut) + ".");

    std::vector<std::string> incomplete;
    const auto count = static_cast<double>(frames.size());
    for (double done = 0; const auto& [number, votes] : frames) {
        const Progress part = progress.part(done / count, (done + 1) / count);
        ++done;
        if (votes.readers.size() < finished.size()) incomplete.push_back(std::to_string(number + 1));
        if (votes.readers.size() < 2) continue;
        warnOfLacking(votes.readers, votes.labels, names, warnings);
        Proposal& proposal =
            consensus.frames.emplace(number, consensusOf(votes.labels, names, how, part)).first->second;
        for (const LabelInfo& label : names) {
            if (!known.contains(label.id)) proposal.names.put(label);
        }
    }
    if (consensus.frames.empty())
        throw InputError("No two readers have drawn the same frame", "Have them draw or accept it");
    if (!incomplete.empty())
        warnings.push_back("Not all readers have drawn these frames: " + someOf(incomplete) +
                           ". Each is the consensus of those who have, if there are two.");
    return consensus;
}

}  // namespace limn
