#pragma once

#include "core/consensus/consensus.h"
#include "core/session/record_book.h"

// What the readers of a work list have made of one case. Calls throw InputError and Cancelled, and any thread
// may make them.

namespace limn {

struct ReaderLabels {
    std::string reader;
    /// Empty unless they have finished the case.
    std::filesystem::path file;
};

/// For each of the list's readers.
std::vector<ReaderLabels> labelsOfReaders(const FolderLayout& layout, std::size_t index);

struct CaseConsensus {
    /// For each frame that two readers have drawn. A study with no time points has frame 0.
    std::map<int, Proposal> frames;
    /// They name those who are left out, or lack a label.
    Warnings warnings;
};

/// Of those who have finished it. Labels get the ids that `known` has for their names, and objects are
/// matched by overlap.
CaseConsensus consensusOfReaders(const std::vector<ReaderLabels>& all, const Study& study,
                                 const LabelSet& known, Consensus how, const Progress& progress = {});

}  // namespace limn
