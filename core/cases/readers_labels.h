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

/// Of those who have finished it, at the study's time point. Labels get the ids that `known` has for their
/// names, and objects are matched by overlap. The warnings name those who are left out, or lack a label.
Proposal consensusOfReaders(const std::vector<ReaderLabels>& all, const Study& study, const LabelSet& known,
                            Consensus how, const Progress& progress = {});

}  // namespace limn
