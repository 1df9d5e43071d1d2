#pragma once

#include <string>
#include <string_view>

#include "core/edit/work.h"
#include "core/session/folder_labels.h"
#include "core/session/work_origin.h"

// The JSON parts of stored work, which docs/storage.md describes. Readers throw std::exception for text that
// is not what the writers give.

namespace limn {

/// What a work file says before any work.
struct WorkHeader {
    WorkOrigin origin;
    // Only versions 1 and 2 have these, which the case's record now holds.
    /// Of the case's file in labels/final/ when the work was saved; 0 if there was none.
    std::uint32_t finalChecksum = 0;
    /// Whether Limn wrote that file.
    bool finalIsOurs = false;
};

std::string formatHeader(const WorkHeader& header);
WorkHeader parseHeader(std::string_view text);

/// All of the work and of its result but their voxels. The label set is left out if it is the `earlier` one,
/// which may be null.
std::string formatState(const Work& work, const std::optional<LiveResult>& result, const LabelSet* earlier);
/// Returns the result's extents, or nothing if no result is stored. The images' warps get no steps.
std::optional<std::vector<InLayer<Extents>>> parseState(std::string_view text, Work& work);

/// Which labels are hidden or locked belongs to each case, and is left out.
std::string formatFolderLabels(const FolderLabels& folder);
FolderLabels parseFolderLabels(std::string_view text);

}  // namespace limn
